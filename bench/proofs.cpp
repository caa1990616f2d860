// What it costs that the first plan of a process to use a precompiled kernel tries it.
#include "bench.hpp"

namespace bench {

// Modules go with the last context, but the kernels' verdicts stay. So a later context's plan does
// all that the first did but try them.
void proofs(Rows& rows) {
    using gpuship::sized;
    using Plan = std::function<void(gpu_context, const Action& made)>;
    const auto fft = [](int32_t kind, int64_t length) -> Plan {
        return [=](gpu_context context, const Action& made) {
            auto desc = sized<gpu_fft_desc>();
            desc.flags = GPU_FFT_QUICK;
            desc.backend = GPU_BACKEND_BUILTIN;
            desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
            desc.kind = kind;
            desc.lengths[0] = length;
            const gpuship::FftPlan plan = gpuship::make_fft(context, desc);
            made();
        };
    };
    const auto filter = [](int64_t count) -> Plan {
        return [taps = std::vector<float>(static_cast<size_t>(count))](gpu_context context,
                                                                       const Action& made) {
            auto desc = sized<gpu_filter_desc>();
            desc.flags = GPU_FILTER_QUICK;
            desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
            const gpuship::FilterPlan plan =
                gpuship::make_filter(context, desc, taps.data(), 4 * taps.size(), std::ssize(taps));
            made();
        };
    };
    const auto milliseconds = [](const Plan& plan) {
        const gpuship::Context context = gpuship::make_context();
        const auto start = std::chrono::steady_clock::now();
        auto end = start;
        plan(context.get(), [&] { end = std::chrono::steady_clock::now(); });
        return std::chrono::duration<double, std::milli>(end - start).count();
    };
    must(cudaFree(nullptr));
    // The driver's own first times are not the tests'.
    milliseconds(fft(GPU_FFT_C2C, 12));
    milliseconds(filter(3));
    // The plan with the most kernels, and then those with the longest lines.
    const std::array<std::pair<const char*, Plan>, 5> plans = {
        {{"filter of 48000 taps", filter(48'000)},
         {"filter of 7000 taps", filter(7000)},
         {"C2C of 16384", fft(GPU_FFT_C2C, 16'384)},
         {"C2R of 32768", fft(GPU_FFT_C2R, 32'768)},
         {"C2C of 8191", fft(GPU_FFT_C2C, 8191)}}};
    for (const auto& [name, plan] : plans) {
        const double first = milliseconds(plan);
        std::array later = {milliseconds(plan), milliseconds(plan), milliseconds(plan)};
        std::ranges::sort(later);
        rows.push_back({std::string("First plan of a ") + name, "a later one", "ms", first,
                        later[1], Row::Measure::Difference, 2.0});
    }
}

}  // namespace bench
