#include "platform/console.hpp"

#include <sys/resource.h>

namespace gpuship::platform {

std::vector<std::string> program_arguments(int count, char** arguments) {
    return {arguments, arguments + count};
}

void print(std::FILE* stream, std::string_view text) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
    static_cast<void>(std::fflush(stream));
}

void fail_quietly() {
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace gpuship::platform
