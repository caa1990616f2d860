// GPUSHIP_TEST_FOLDER names the application folder with the real libraries.
#include "conformance/suite.hpp"
#include "support/system.hpp"

namespace testing {

Machine machine() { return Machine::Gpu; }

bool is_full_size() { return true; }

void for_each_shared_limit(const std::function<void()>& work) { work(); }

void shrink_card() {}

void prepare() {
    const std::string folder = environment("GPUSHIP_TEST_FOLDER");
    auto options = sized<gpu_options>();
    options.folder = folder.empty() ? nullptr : folder.c_str();
    REQUIRE_OK(gpu_configure(&options));
    fail_on_fallback();
}

void require(uint32_t feature) {
    prepare();
    const gpu_status status =
        feature == 0 ? gpu_probe(GPU_PROBE_FULL, nullptr) : gpu_feature_status(feature);
    // Any other failure is of something that should have worked.
    if (status == GPU_ERROR_NO_DRIVER || status == GPU_ERROR_NOT_SHIPPED) {
        skip(gpu_last_error_message());
    }
    REQUIRE_OK(status);
}

}  // namespace testing
