#include "platform/console.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "platform/process.hpp"

namespace gpuship::platform {

std::vector<std::string> program_arguments(int count, char** arguments) {
    return {arguments, arguments + count};
}

void print(std::FILE* stream, std::string_view text) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
    static_cast<void>(std::fflush(stream));
}

bool is_interactive() { return isatty(STDOUT_FILENO) != 0; }

Path desktop_folder() {
    const Path home = environment("HOME").value_or(".");
    return is_folder(home / "Desktop") ? home / "Desktop" : home;
}

void show_file(const Path& /*path*/) {}

void fail_quietly() {
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace gpuship::platform
