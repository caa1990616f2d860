// What makes neighbouring shapes differ in speed, counted on the stand-in. bench/ has the times.
#include "scenarios/common.hpp"

using namespace testing;

namespace {

struct Counted : Working {
    struct Cost {
        int64_t launches;
        int64_t threads;
    };

    static constexpr int64_t samples = 1 << 22;
    static constexpr uint64_t bytes = 4 * samples;

    template <typename Desc>
    static Desc in_memory(int32_t memory) {
        auto desc = sized<Desc>();
        desc.input_memory = desc.output_memory = memory;
        return desc;
    }

    // Of one long call.
    template <typename Call>
    Cost cost_of(int32_t memory, const Call& call) {
        char* input = static_cast<char*>(memory == GPU_MEMORY_HOST ? host.data() : device.get());
        const Cost before{control.launches, control.launched_threads};
        control.skip_work = true;
        REQUIRE_OK(call(input, input + bytes));
        control.skip_work = false;
        return {control.launches - before.launches, control.launched_threads - before.threads};
    }

    Cost filter(const gpu_filter_desc& desc, int64_t taps) {
        const auto plan = gpuship::make_filter(context.get(), desc, host.data(),
                                               static_cast<uint64_t>(4 * taps), taps);
        return cost_of(desc.input_memory, [&](const char* input, char* output) {
            return gpu_filter_process(plan.get(), input, bytes, samples, output, bytes, samples,
                                      nullptr);
        });
    }

    Cost spectrum(const gpu_spectrum_desc& desc) {
        const auto plan = gpuship::make_spectrum(context.get(), desc);
        return cost_of(desc.input_memory, [&](const char* input, char* output) {
            return gpu_spectrum_execute(plan.get(), input, bytes, samples, output, bytes,
                                        samples / desc.frame_length, nullptr);
        });
    }

    gpuship::Context context = gpuship::make_context();
    std::vector<float> host = std::vector<float>(2 * samples);
    gpuship::Memory device = gpuship::device_alloc(context.get(), 2 * bytes);
};

}  // namespace

TEST_CASE("a block hint does not cut a long call into many launches") {
    Counted counted;
    const auto compare = [](auto desc, uint32_t quick, auto hint, const auto& cost_of) {
        for (const uint32_t flags : {0U, quick}) {
            CAPTURE(flags);
            desc.flags = flags;
            desc.*hint = 0;
            const Counted::Cost plain = cost_of(desc);
            desc.*hint = 64;
            const Counted::Cost hinted = cost_of(desc);
            CHECK(hinted.launches <= 6 * plain.launches);
            CHECK(hinted.threads <= 2 * plain.threads);
        }
    };
    for (const int32_t memory : {GPU_MEMORY_HOST, GPU_MEMORY_DEVICE}) {
        for (const int64_t taps : {4, 1800, 48'000}) {
            CAPTURE(taps);
            compare(Counted::in_memory<gpu_filter_desc>(memory), GPU_FILTER_QUICK,
                    &gpu_filter_desc::block_frames,
                    [&](const gpu_filter_desc& desc) { return counted.filter(desc, taps); });
        }
        auto frames = Counted::in_memory<gpu_spectrum_desc>(memory);
        frames.frame_length = 1000;
        compare(frames, GPU_SPECTRUM_QUICK, &gpu_spectrum_desc::block_samples,
                [&](const gpu_spectrum_desc& desc) { return counted.spectrum(desc); });
    }
}

TEST_CASE("an average of short frames has neither too few threads nor too many") {
    Counted counted;
    auto desc = Counted::in_memory<gpu_spectrum_desc>(GPU_MEMORY_DEVICE);
    desc.frame_length = 8;
    const int64_t powers = Counted::samples / 8 * 5;
    const int64_t unaveraged = counted.spectrum(desc).threads;
    for (const int64_t average : {2, 100, int{GPU_SPECTRUM_AVERAGE_ALL}}) {
        desc.average = average;
        const int64_t threads = counted.spectrum(desc).threads - unaveraged;
        CHECK(threads > powers / 32);
        CHECK(threads < powers);
    }
}

TEST_CASE("the CPU has as many threads and lanes for a long call whatever the hint") {
    auto settings = sized<gpu_context_desc>();
    settings.policy = GPU_POLICY_CPU_ONLY;
    settings.cpu_threads = 4;
    const auto context = gpuship::make_context(settings);
    auto info = sized<gpu_plan_info>();
    auto filter = sized<gpu_filter_desc>();
    filter.block_frames = 16;
    const std::vector<float> taps(100);
    REQUIRE_OK(gpu_filter_get_info(
        gpuship::make_filter(context.get(), filter, taps.data(), 400, 100).get(), &info));
    CHECK(info.cpu_threads == 4);
    auto spectrum = sized<gpu_spectrum_desc>();
    spectrum.frame_length = spectrum.block_samples = 64;
    spectrum.channels = 2048;
    REQUIRE_OK(gpu_spectrum_get_info(gpuship::make_spectrum(context.get(), spectrum).get(), &info));
    CHECK(info.cpu_threads == 4);
    CHECK(info.piece_size >= 16);
}
