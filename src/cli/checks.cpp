// `doctor` and `selftest`, which go through the public ABI as an application would.
#include <gpuship/gpuship.hpp>

#include "cli/commands.hpp"
#include "platform/console.hpp"
#include "platform/modules.hpp"

namespace gpuship::cli {
namespace {

ExitCode configure(const CheckOptions& options) {
    auto settings = sized<gpu_options>();
    std::string folder;
    if (!options.folder.empty()) {
        // On a command line a relative path starts at the working directory, not at the module.
        const platform::Path path =
            platform::resolve(std::filesystem::current_path(), platform::from_utf8(options.folder));
        if (!platform::is_folder(path)) {
            return complain(wrong_usage, options.folder + " is not a folder");
        }
        folder = platform::to_utf8(path);
        settings.folder = folder.c_str();
    }
    const std::string self = platform::to_utf8(platform::own_module());
    settings.probe_helper = self.c_str();
    settings.probe_mode = options.isolate ? GPU_PROBE_ISOLATED : GPU_PROBE_FULL;
    check(gpu_configure(&settings));
    return yes;
}

int32_t format_of(const CheckOptions& options) {
    return options.json ? GPU_FORMAT_JSON : GPU_FORMAT_TEXT;
}

}  // namespace

ExitCode doctor(const CheckOptions& options) {
    if (const ExitCode code = configure(options); code != yes) {
        return code;
    }
    platform::print(stdout, report(format_of(options)));
    return gpu_available() != 0 ? yes : no;
}

ExitCode selftest(const CheckOptions& options) {
    if (const ExitCode code = configure(options); code != yes) {
        return code;
    }
    char* text = nullptr;
    const gpu_status status = gpu_selftest(format_of(options), &text);
    if (text == nullptr) {
        check(status);
        return no;
    }
    platform::print(stdout, text);
    gpu_text_free(text);
    return status == GPU_OK ? yes : no;
}

}  // namespace gpuship::cli
