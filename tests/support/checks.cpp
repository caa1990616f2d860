#include "support/checks.hpp"

#include <cstdio>
#include <cstdlib>

namespace testing {

void skip(const std::string& reason) {
    std::printf("SKIPPED: %s\n", reason.c_str());
    static_cast<void>(std::fflush(stdout));
    std::_Exit(77);
}

gpu_error_info last_error() {
    auto info = sized<gpu_error_info>();
    REQUIRE(gpu_last_error(&info) == GPU_OK);
    return info;
}

std::string missing_words(const std::string& text, const Words& words) {
    std::string missing;
    for (const std::string& word : words) {
        missing += text.find(word) == std::string::npos ? "no \"" + word + "\" in " : "";
    }
    return missing.empty() ? "" : missing + text;
}

std::string difference(gpu_status status, gpu_status expected, const Words& words) {
    const std::string message = status == GPU_OK ? "" : gpu_last_error_message();
    if (status != expected) {
        return std::string(gpu_status_name(status)) + " in place of " + gpu_status_name(expected) +
               ": " + message;
    }
    return missing_words(message, words);
}

gpu_status availability() { return gpu_available() == 1 ? GPU_OK : last_error().status; }

}  // namespace testing
