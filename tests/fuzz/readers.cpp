#include "fuzz/readers.hpp"

#include "bundle/gpu_code.hpp"
#include "bundle/image.hpp"
#include "bundle/manifest.hpp"
#include "bundle/program.hpp"
#include "core/error.hpp"

namespace testing {

using namespace gpuship;

int readers_that_accept(const std::filesystem::path& path) {
    const auto accepts = [](const auto& read) {
        const Problem problem = problem_of(read);
        if (problem && problem->status != GPU_ERROR_LIBRARY_DAMAGED &&
            problem->status != GPU_ERROR_LIBRARY_MISMATCH) {
            throw Error(*problem);
        }
        return problem ? 0 : 1;
    };
    const auto accepts_image = [&](platform::Os os) {
        return accepts([&] {
            const platform::File file(path);
            bundle::find_number_after(file, bundle::inspect_image(file, os).constants,
                                      "cudnn_version_");
        });
    };
    const auto read_manifest = [&] {
        for (const bundle::Manifest::File& file : bundle::read_manifest(path).all_files()) {
            if (file.name.find_first_of("/\\:") != std::string::npos || file.name == "..") {
                throw std::logic_error("a manifest may name " + file.name);
            }
        }
    };
    // It takes any file, so it is not counted.
    accepts([&] { bundle::read_gpu_code(path); });
    return accepts_image(platform::Os::Windows) + accepts_image(platform::Os::Linux) +
           accepts(read_manifest) +
           accepts([&] { bundle::record_text(bundle::read_record(path)); });
}

}  // namespace testing
