#include "loader/options.hpp"

#include <mutex>

#include "bundle/catalog.hpp"
#include "core/immortal.hpp"
#include "core/numbers.hpp"
#include "platform/modules.hpp"
#include "platform/process.hpp"

namespace gpuship::loader {
namespace {

using platform::Path;

struct Fixed {
    std::mutex mutex;
    std::optional<Options> options;
};

Path read_path(std::string_view name, const char* text, const Path& base) {
    if (*text == '\0') {
        refuse(name, " is empty; leave it NULL for the default");
    }
    return platform::resolve(base, platform::from_utf8(text));
}

// An installed SDK has the library in lib/ and the command in bin/.
Path default_helper(const Path& module_folder) {
    const std::string name = platform::program_file_name("gpuship");
    const Path installed = module_folder.parent_path() / "bin" / name;
    return !platform::is_file(module_folder / name) && platform::is_file(installed)
               ? installed
               : module_folder / name;
}

bundle::Program read_program(const gpu_options& given) {
    bundle::Program program;
    program.toolkit = given.toolkit_version;
    if (program.toolkit != 0) {
        in_range("options->toolkit_version", program.toolkit, 1000, 99'990);
    }
    if (given.architectures != nullptr) {
        program.kernels.push_back(
            Architectures::parse("options->architectures", given.architectures));
    }
    if (given.least_driver != nullptr) {
        program.least_driver = Version::parse(given.least_driver);
        if (!program.least_driver) {
            refuse("options->least_driver must be a version such as 551.61");
        }
    }
    return program;
}

Options read_options(const gpu_options& given) {
    in_range("options->reserved", given.reserved, 0, 0);
    check_flags("options->flags", given.flags, GPU_OPTION_VERIFY_HASHES);
    check_flags("options->required_features", given.required_features, bundle::all_feature_bits());
    if (given.cuda_major != 0 && find_generation(given.cuda_major) == nullptr) {
        refuse("options->cuda_major is ", given.cuda_major, "; it must be 0, or from ",
               generations.back().cuda, " to ", generations.front().cuda);
    }
    const Path home = platform::own_module().parent_path();
    Options result;
    result.folder =
        given.folder == nullptr ? home : read_path("options->folder", given.folder, home);
    result.probe_helper = given.probe_helper == nullptr
                              ? default_helper(home)
                              : read_path("options->probe_helper", given.probe_helper, home);
    result.required_features = given.required_features;
    result.pinned_cuda = given.cuda_major;
    result.verify_hashes = (given.flags & GPU_OPTION_VERIFY_HASHES) != 0;
    result.isolate_probe = one_of("options->probe_mode", given.probe_mode,
                                  {GPU_PROBE_FULL, GPU_PROBE_ISOLATED}) == GPU_PROBE_ISOLATED;
    result.probe_timeout =
        std::chrono::milliseconds(given.probe_timeout_ms == 0 ? 90'000 : given.probe_timeout_ms);
    result.program = read_program(given);
    return result;
}

}  // namespace

void configure(const gpu_options& given) {
    Options wanted = read_options(given);
    auto& fixed = immortal<Fixed>();
    const std::lock_guard lock(fixed.mutex);
    if (!fixed.options) {
        fixed.options = std::move(wanted);
    } else if (*fixed.options != wanted) {
        throw Error(GPU_ERROR_ALREADY_CONFIGURED,
                    "gpu_configure came too late: an earlier call has fixed other options");
    }
}

const Options& options() {
    auto& fixed = immortal<Fixed>();
    const std::lock_guard lock(fixed.mutex);
    if (!fixed.options) {
        fixed.options = read_options({});
    }
    return *fixed.options;
}

}  // namespace gpuship::loader
