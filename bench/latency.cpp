// Short waits: one block of a stream from host to host.
#include <cufft.h>

#include <thread>

#include "bench.hpp"

namespace bench {
namespace {

using gpuship::check;
using gpuship::sized;

// A filter that is given blocks in ordinary memory.
class Stream {
public:
    Stream(gpu_context context, int64_t taps, int64_t block, int32_t backend)
        : input_(static_cast<size_t>(std::max(taps, block))), output_(static_cast<size_t>(block)) {
        fill_random(input_.data(), input_.size());
        auto desc = sized<gpu_filter_desc>();
        desc.backend = backend;
        desc.block_frames = block;
        plan_ = gpuship::make_filter(context, desc, input_.data(), static_cast<uint64_t>(4 * taps),
                                     taps);
    }

    void operator()() {
        const uint64_t bytes = output_.size() * 4;
        check(gpu_filter_process(plan_.get(), input_.data(), bytes, std::ssize(output_),
                                 output_.data(), bytes, std::ssize(output_), nullptr));
    }

private:
    std::vector<float> input_;
    std::vector<float> output_;
    gpuship::FilterPlan plan_;
};

constexpr int block = 4096;

double microseconds(const Action& action) { return 1000 * wall_milliseconds(action); }

}  // namespace

void streamed_block(Rows& rows) {
    const gpuship::Context context = gpuship::make_context();
    Stream ours(context.get(), 255, block, GPU_BACKEND_BUILTIN);

    // The peer is spared the multiplication and the history.
    cudaStream_t stream = nullptr;
    must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    std::array<cufftHandle, 2> plans{};
    for (const size_t way : {0U, 1U}) {
        must(cufftPlan1d(&plans.at(way), 2 * block, way == 0 ? CUFFT_R2C : CUFFT_C2R, 1));
        must(cufftSetStream(plans.at(way), stream));
    }
    const gpuship::Memory samples = random_on_device(context.get(), 16 * block);
    const gpuship::Memory spectrum = random_on_device(context.get(), 16 * block);
    const gpuship::Memory result = random_on_device(context.get(), 16 * block);
    std::vector<float> input(block);
    std::vector<float> output(block);
    fill_random(input.data(), block);
    const auto [built_in, copied] = race(2001, microseconds, std::ref(ours), [&] {
        auto* bins = static_cast<cufftComplex*>(spectrum.get());
        must(cudaMemcpyAsync(samples.get(), input.data(), 4 * block, cudaMemcpyHostToDevice,
                             stream));
        must(cufftExecR2C(plans[0], static_cast<float*>(samples.get()), bins));
        must(cufftExecC2R(plans[1], bins, static_cast<float*>(result.get())));
        must(cudaMemcpyAsync(output.data(), result.get(), 4 * block, cudaMemcpyDeviceToHost,
                             stream));
        must(cudaStreamSynchronize(stream));
    });
    rows.push_back({"Block of 4096 through 255 taps, host to host", "copies and cuFFT", "us",
                    built_in, copied, Row::Measure::Ratio, 0.5});

    for (const int64_t taps : {112'561, 2'000'000}) {
        Stream partitioned(context.get(), taps, 256, GPU_BACKEND_BUILTIN);
        Stream whole(context.get(), taps, 256, GPU_BACKEND_VENDOR);
        const auto [parts, one] = race(501, microseconds, std::ref(partitioned), std::ref(whole));
        rows.push_back({"Block of 256 through " + std::to_string(taps) + " taps, host to host",
                        "the cuFFT back end",
                        "us",
                        parts,
                        one,
                        Row::Measure::Ratio,
                        {}});
    }
}

void paced_blocks(Rows& rows) {
    constexpr size_t count = 1000;
    constexpr std::chrono::nanoseconds period(int64_t{block} * 1'000'000'000 / 48'000);
    const gpuship::Context context = gpuship::make_context();
    Stream ours(context.get(), 255, block, GPU_BACKEND_BUILTIN);
    std::vector<double> times;
    for (auto due = std::chrono::steady_clock::now(); times.size() < count;) {
        std::this_thread::sleep_until(due += period);
        times.push_back(microseconds(std::ref(ours)));
    }
    std::ranges::sort(times);
    for (const auto& [name, rank] :
         {std::pair{"median", count / 2}, {"p99.9", count - 2}, {"worst", count - 1}}) {
        rows.push_back({std::string("1,000 such blocks paced at 48 kHz, ") + name,
                        "",
                        "us",
                        times[rank],
                        0,
                        Row::Measure::Alone,
                        {}});
    }
}

}  // namespace bench
