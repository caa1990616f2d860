// The caller's own workspace and streams, through the C ABI. cufft/ tries them further.
#include "conformance/host.hpp"

using namespace testing;

namespace {

// On the precompiled kernels, a real transform of odd length needs a workspace.
gpu_fft_desc fifteen_reals(uint32_t flags) {
    auto desc = sized<gpu_fft_desc>();
    desc.flags = flags;
    desc.kind = GPU_FFT_R2C;
    desc.lengths[0] = 15;
    desc.max_batch = 4;
    desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
    return desc;
}

gpu_plan_info plan_info_of(gpu_fft_plan plan) {
    auto info = sized<gpu_plan_info>();
    REQUIRE_OK(gpu_fft_get_info(plan, &info));
    return info;
}

gpu_status one_item(const gpuship::FftPlan& plan, const Array& input, const Array& output) {
    return gpu_fft_execute(plan.get(), GPU_FFT_FORWARD, 1, input.data(), input.bytes(),
                           output.data(), output.bytes());
}

bool is_spectrum_of_ones(const Array& array) {
    return relative_error(array.read(GPU_COMPLEX64), {15, 0, 0, 0, 0, 0, 0, 0}) < 1e-6;
}

}  // namespace

TEST_CASE("fft uses the caller's workspace in place of its own") {
    const auto context = open(0);
    const auto own =
        gpuship::make_fft(context.get(), fifteen_reals(GPU_FFT_QUICK | GPU_FFT_ANY_BUFFERS));
    const auto lent =
        gpuship::make_fft(context.get(), fifteen_reals(GPU_FFT_QUICK | GPU_FFT_CALLERS_WORKSPACE));
    const uint64_t bytes = plan_info_of(lent.get()).workspace_bytes;
    CHECK(bytes == 4 * 15 * 8);
    CHECK(plan_info_of(own.get()).workspace_bytes == 0);
    CHECK(info_of(context.get()).device_bytes ==
          plan_info_of(own.get()).device_bytes + plan_info_of(lent.get()).device_bytes);

    const Array input(context.get(), Place::Device, GPU_FLOAT32, Values(16, 1));
    const Array output(context.get(), Place::Device, GPU_COMPLEX64, 8);
    const Array workspace(context.get(), Place::Device, GPU_FLOAT32, 4 * 15 * 2);
    std::vector<char> on_host(bytes);
    CHECK_REFUSED(one_item(lent, input, output), "needs a workspace of 480 bytes");
    CHECK_REFUSED(gpu_fft_set_workspace(own.get(), workspace.data(), bytes),
                  "GPU_FFT_CALLERS_WORKSPACE");
    CHECK_REFUSED(gpu_fft_set_workspace(lent.get(), workspace.data(), bytes - 1),
                  "workspace_bytes is 479");
    CHECK_REFUSED(gpu_fft_set_workspace(lent.get(), workspace.data(1), bytes), "aligned to 8");
    CHECK_REFUSED(gpu_fft_set_workspace(lent.get(), on_host.data(), bytes),
                  "must be device memory");
    REQUIRE_OK(gpu_fft_set_workspace(lent.get(), workspace.data(), bytes));
    REQUIRE_OK(one_item(lent, input, output));
    CHECK(is_spectrum_of_ones(output));
    CHECK_FALSE(workspace.is_unchanged());
    CHECK_REFUSED(one_item(lent, input, input), "overlap");
    REQUIRE_OK(gpu_fft_set_workspace(lent.get(), nullptr, 0));
    CHECK_REFUSED(one_item(lent, input, output), "needs a workspace");
    REQUIRE_OK(gpu_fft_execute(lent.get(), GPU_FFT_FORWARD, 0, nullptr, 0, nullptr, 0));

    REQUIRE_OK(one_item(own, input, input));
    CHECK(is_spectrum_of_ones(input));
}

TEST_CASE("fft refuses the flags for buffers with what they do not go with") {
    const auto context = open(0);
    gpu_fft_plan plan = nullptr;
    gpu_fft_desc desc = fifteen_reals(GPU_FFT_ANY_BUFFERS | GPU_FFT_IN_PLACE);
    CHECK_REFUSED(gpu_fft_create(context.get(), &desc, &plan), "both GPU_FFT_IN_PLACE and");
    desc = fifteen_reals(GPU_FFT_CALLERS_WORKSPACE);
    desc.output_memory = GPU_MEMORY_HOST;
    CHECK_REFUSED(gpu_fft_create(context.get(), &desc, &plan), "device memory on both sides");
    desc = fifteen_reals(GPU_FFT_ANY_BUFFERS);
    desc.backend = GPU_BACKEND_VENDOR;
    CHECK_REFUSED(gpu_fft_create(context.get(), &desc, &plan), "built-in back end");

    auto on_cpu = sized<gpu_context_desc>();
    on_cpu.policy = GPU_POLICY_CPU_ONLY;
    const auto no_card = gpuship::make_context(on_cpu);
    desc.backend = GPU_BACKEND_DEFAULT;
    CHECK_FAILS(gpu_fft_create(no_card.get(), &desc, &plan), DISABLED, "on the CPU");
    CHECK_FAILS(gpu_context_set_stream(no_card.get(), nullptr), UNSUPPORTED, "no card");

    auto both = sized<gpu_context_desc>();
    both.flags = GPU_CONTEXT_LIKE_RUNTIME | GPU_CONTEXT_USE_DEVICE;
    gpu_context made = nullptr;
    CHECK_REFUSED(gpu_context_create(&both, &made), "GPU_CONTEXT_LIKE_RUNTIME");
}

TEST_CASE("plans of every back end follow their context to another stream and back") {
    GraphHost host;
    for (const Variant& variant : fft_variants()) {
        const auto context = gpuship::make_context();
        void* const own_stream = info_of(context.get()).stream;
        gpu_fft_desc desc = fifteen_reals(variant.flags(GPU_FFT_QUICK));
        desc.backend = variant.backend;
        const auto plan = gpuship::make_fft(context.get(), desc);
        const Array input(context.get(), Place::Device, GPU_FLOAT32, Values(15, 1));
        Array output(context.get(), Place::Device, GPU_COMPLEX64, 8);
        host.capture([&] {
            REQUIRE_OK(gpu_context_set_stream(context.get(), host.stream()));
            REQUIRE_OK(one_item(plan, input, output));
        });
        CHECK(info_of(context.get()).stream == host.stream());
        CHECK(output.is_unchanged());
        host.replay();
        CHECK(is_spectrum_of_ones(output));

        REQUIRE_OK(gpu_context_set_stream(context.get(), own_stream));
        output.write({});
        REQUIRE_OK(one_item(plan, input, output));
        CHECK(is_spectrum_of_ones(output));
    }
}

TEST_CASE("a library on top records its own failure as the last error") {
    require(0);
    CHECK_FAILS(gpu_set_last_error(GPU_ERROR_OUT_OF_MEMORY, "mix", "The tape is full"),
                OUT_OF_MEMORY, "The tape is full. Close other programs", "[mix]");
    CHECK(std::string(last_error().operation) == "mix");
    CHECK_REFUSED(gpu_set_last_error(GPU_OK, "mix", "All is well"), "status is 0");
    CHECK_REFUSED(gpu_set_last_error(GPU_ERROR_INTERNAL, nullptr, "Why"), "operation is NULL");
    CHECK_REFUSED(gpu_set_last_error(GPU_ERROR_INTERNAL, "mix", nullptr), "cause is NULL");
}
