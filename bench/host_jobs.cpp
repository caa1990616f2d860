// A batched FFT from host memory to host memory.
#include <cufft.h>

#include "bench.hpp"

namespace bench {

void host_jobs(Rows& rows, const gpu_context_desc& settings) {
    constexpr int length = 4096;
    constexpr int batch = 16384;
    constexpr size_t count = size_t{2} * length * batch;
    constexpr uint64_t bytes = count * 4;
    const gpuship::Context context = gpuship::make_context(settings);
    auto desc = gpuship::sized<gpu_fft_desc>();
    desc.lengths[0] = length;
    desc.max_batch = batch;
    const gpuship::FftPlan plan = gpuship::make_fft(context.get(), desc);
    const auto ours = [&](const void* input, void* output) -> Action {
        return [=, &plan] {
            gpuship::check(
                gpu_fft_execute(plan.get(), GPU_FFT_FORWARD, batch, input, bytes, output, bytes));
        };
    };

    // The peer's plan and device memory are made beforehand too.
    cufftHandle direct = 0;
    must(cufftPlan1d(&direct, length, CUFFT_C2C, batch));
    const gpuship::Memory memory = gpuship::device_alloc(context.get(), bytes);
    auto* device = static_cast<cufftComplex*>(memory.get());
    std::vector<float> input(count);
    std::vector<float> output(count);
    fill_random(input.data(), count);
    const auto [pageable, plain] =
        race(9, wall_milliseconds, ours(input.data(), output.data()), [&] {
            must(cudaMemcpy(device, input.data(), bytes, cudaMemcpyHostToDevice));
            must(cufftExecC2C(direct, device, device, CUFFT_FORWARD));
            must(cudaMemcpy(output.data(), device, bytes, cudaMemcpyDeviceToHost));
        });
    rows.push_back({"FFT of 512 MiB, ordinary host memory", "cudaMemcpy, cuFFT, cudaMemcpy", "ms",
                    pageable, plain, Row::Measure::Ratio, 0.5});

    const gpuship::Memory pinned_input = gpuship::pinned_alloc(context.get(), bytes);
    const gpuship::Memory pinned_output = gpuship::pinned_alloc(context.get(), bytes);
    fill_random(static_cast<float*>(pinned_input.get()), count);
    const Action from_pinned = ours(pinned_input.get(), pinned_output.get());
    const auto [pinned, upload] = race(21, wall_milliseconds, from_pinned, [&] {
        must(cudaMemcpy(device, pinned_input.get(), bytes, cudaMemcpyHostToDevice));
    });
    rows.push_back({"FFT of 512 MiB, pinned memory", "the upload alone", "ms", pinned, upload,
                    Row::Measure::Ratio, 1.3});

    // The floor that the bus sets: both copies at once, with no work between them.
    std::array<cudaStream_t, 2> streams{};
    for (cudaStream_t& stream : streams) {
        must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    const gpuship::Memory other = random_on_device(context.get(), bytes);
    const auto [again, duplex] = race(21, wall_milliseconds, from_pinned, [&] {
        must(
            cudaMemcpyAsync(device, pinned_input.get(), bytes, cudaMemcpyHostToDevice, streams[0]));
        must(cudaMemcpyAsync(pinned_output.get(), other.get(), bytes, cudaMemcpyDeviceToHost,
                             streams[1]));
        must(cudaDeviceSynchronize());
    });
    rows.push_back({"FFT of 512 MiB, pinned memory", "upload and download at once", "ms", again,
                    duplex, Row::Measure::Ratio, std::nullopt});

    auto info = gpuship::sized<gpu_context_info>();
    gpuship::check(gpu_context_get_info(context.get(), &info));
    rows.push_back({"Pinned staging after those", "", "MB",
                    static_cast<double>(info.staging_bytes) / 1e6, 0, Row::Measure::Alone, 128});
}

}  // namespace bench
