#pragma once

#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"

namespace testing {

using Json = nlohmann::json;
namespace fs = std::filesystem;

inline Json json_report() { return Json::parse(gpuship::report(GPU_FORMAT_JSON)); }

inline bool is_loaded(const std::string& stem, int number) {
    return loaded_library(file_name(stem, number)) != nullptr;
}

// The CUDA major version that this build needs of the driver.
inline int build_cuda() {
    return Json::parse(
        run(built_program("gpuship"), {"doctor", "--json"}).output)["gpuship"]["cuda"];
}

inline void require_cuda_12_build() {
    if (build_cuda() != 12) {
        skip("this build is for CUDA 13");
    }
}

inline void require_no_driver() {
    if (Json::parse(run(built_program("gpuship"), {"doctor", "--json"}).output)["status"] !=
        "GPU_ERROR_NO_DRIVER") {
        skip("this machine has an NVIDIA driver");
    }
}

// The command, with the stand-in driver behind it.
inline Outcome run_on_standins(const std::vector<std::string>& arguments) {
    set_environment("FAKE_DRIVER", utf8(fake_driver_path()));
    return run(built_program("gpuship_cli_standin"), arguments);
}

inline void bundle_from(const std::string& variant, const std::string& features, const App& app) {
    const Outcome outcome =
        run(built_program("gpuship"), {"bundle", "--from", utf8(fakes_dir(variant)), "--features",
                                       features, "--to", utf8(app.root())});
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
}

// On cuFFT, whose loading and faults most scenarios are about.
inline gpu_fft_desc small_fft(int64_t length = 8) {
    auto desc = sized<gpu_fft_desc>();
    desc.backend = GPU_BACKEND_VENDOR;
    desc.lengths[0] = length;
    return desc;
}

inline gpu_gemm_desc small_gemm(int64_t order = 4) {
    auto desc = sized<gpu_gemm_desc>();
    desc.type = GPU_FLOAT32;
    desc.m = desc.n = desc.k = order;
    return desc;
}

inline gpu_conv_desc small_conv() {
    auto desc = sized<gpu_conv_desc>();
    desc.lengths[0] = 16;
    desc.kernel_lengths[0] = 3;
    desc.pad_before[0] = 2;
    return desc;
}

// A stand-in card with every feature shipped for CUDA 13.
struct Working {
    Working() {
        app.ship("13", "", "cuda/13");
        app.configure();
    }

    fakes::Control& control = use_fake_driver();
    App app;
};

}  // namespace testing
