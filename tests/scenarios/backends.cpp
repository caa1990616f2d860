// When a plan gets the built-in kernels and when cuFFT, and what that does to availability.
#include "scenarios/common.hpp"

using namespace testing;

namespace {

gpu_fft_desc on_device(int64_t length, int32_t backend = GPU_BACKEND_DEFAULT) {
    gpu_fft_desc desc = small_fft(length);
    desc.backend = backend;
    desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
    return desc;
}

int32_t backend_of(const gpu_fft_desc& desc) {
    auto info = sized<gpu_plan_info>();
    REQUIRE_OK(
        gpu_fft_get_info(gpuship::make_fft(gpuship::make_context().get(), desc).get(), &info));
    return info.backend;
}

gpu_status try_plan(const gpu_fft_desc& desc) {
    gpu_fft_plan plan = nullptr;
    const gpu_status status = gpu_fft_create(gpuship::make_context().get(), &desc, &plan);
    const gpuship::FftPlan owned(plan);
    return status;
}

void require_fft(const App& app) {
    auto options = sized<gpu_options>();
    options.required_features = GPU_FEATURE_FFT;
    app.configure(options);
}

}  // namespace

TEST_CASE("fft is available with no NVIDIA file") {
    use_fake_driver();
    const App app;
    require_fft(app);
    REQUIRE_OK(availability());
    REQUIRE_OK(gpu_feature_status(GPU_FEATURE_FFT));
    CHECK(backend_of(on_device(1000)) == GPU_BACKEND_BUILTIN);
    CHECK_FAILS(try_plan(on_device(1000, GPU_BACKEND_VENDOR)), NOT_SHIPPED, "no cuFFT",
                utf8(app.root()));
    char* text = nullptr;
    REQUIRE_OK(gpu_selftest(GPU_FORMAT_TEXT, &text));
    CHECK_SAYS(text, "fft (built-in)", "filter (built-in)", "spectrum (built-in)");
    gpu_text_free(text);
}

TEST_CASE("cuFFT is loaded only for a plan that asks for it") {
    const Working setup;
    for (const int64_t length : {12, 1000, 4096, 1 << 16}) {
        CHECK(backend_of(on_device(length)) == GPU_BACKEND_BUILTIN);
    }
    CHECK_FALSE(is_loaded("cufft", 12));
    CHECK(backend_of(on_device(4096, GPU_BACKEND_VENDOR)) == GPU_BACKEND_VENDOR);
    CHECK(is_loaded("cufft", 12));
}

TEST_CASE("a damaged cuFFT fails its feature unless the built-in kernels are asked for") {
    use_fake_driver();
    const App app;
    app.ship("13", "cufft", "cuda/13");
    write_file(app.path("cuda/13") / file_name("cufft", 12), "");
    require_fft(app);
    CHECK_FAILS(availability(), LIBRARY_DAMAGED, "is empty");
    CHECK_FAILS(try_plan(on_device(4096)), LIBRARY_DAMAGED, "is empty");
    REQUIRE_OK(try_plan(on_device(4096, GPU_BACKEND_BUILTIN)));
}

TEST_CASE("the built-in kernels stand in for a cuFFT that the card cannot run") {
    require_cuda_12_build();
    use_fake_driver().cards[0].capability = 61;
    const App app;
    app.ship("13", "cufft", "cuda/13");
    app.configure();
    REQUIRE_OK(availability());
    REQUIRE_OK(gpu_selftest(GPU_FORMAT_TEXT, nullptr));
    CHECK(backend_of(on_device(1000)) == GPU_BACKEND_BUILTIN);
    CHECK_FAILS(try_plan(on_device(1000, GPU_BACKEND_VENDOR)), DEVICE_UNSUPPORTED, "6.1", "cuFFT");
}

TEST_CASE("a short block costs a short filter one launch and a long one no long transform") {
    const Working setup;
    const auto context = gpuship::make_context();
    std::vector<float> taps(200'000);
    std::vector<float> output(256);
    // The launches and the threads of a block in mid-stream.
    const auto cost = [&](int64_t tap_count, int64_t block_frames) {
        auto desc = sized<gpu_filter_desc>();
        desc.block_frames = block_frames;
        const auto plan = gpuship::make_filter(context.get(), desc, taps.data(),
                                               static_cast<uint64_t>(4 * tap_count), tap_count);
        std::pair<int64_t, int64_t> before;
        setup.control.skip_work = true;
        for (int block = 0; block < 3; ++block) {
            before = {setup.control.launches, setup.control.launched_threads};
            REQUIRE_OK(gpu_filter_process(plan.get(), taps.data(), 1024, 256, output.data(), 1024,
                                          256, nullptr));
        }
        setup.control.skip_work = false;
        return std::pair(setup.control.launches - before.first,
                         setup.control.launched_threads - before.second);
    };
    CHECK(cost(5, 256).first == 1);
    CHECK(cost(255, 256).first == 1);
    // Most of what is left is the copy of the history.
    const int64_t whole_transform = cost(200'000, 100'000).second;
    CHECK(cost(200'000, 256).second < whole_transform / 4);
    CHECK(cost(200'000, 0).second < whole_transform / 4);
}
