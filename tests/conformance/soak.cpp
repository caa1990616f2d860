// Long use must leave memory where it was.
#include <future>

#include "conformance/suite.hpp"
#include "support/system.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace testing;

namespace {

constexpr int64_t longest = 10'001;

class Workload {
public:
    explicit Workload(const std::vector<gpuship::Context>& contexts)
        : contexts_(contexts), input_(2 * longest, 0.5F), output_(2 * longest) {}

    void transform(gpu_context context, int64_t length, const Variant& variant) {
        const uint64_t bytes = input_.size() * 4;
        auto fft = sized<gpu_fft_desc>();
        fft.lengths[0] = length;
        fft.backend = variant.backend;
        fft.flags = variant.flags(GPU_FFT_QUICK);
        gpuship::check(gpu_fft_execute(gpuship::make_fft(context, fft).get(), GPU_FFT_FORWARD, 1,
                                       input_.data(), bytes, output_.data(), bytes));
        wrong_ += std::abs(output_[0] / static_cast<float>(length) - 0.5F) < 1e-4 ? 0 : 1;
    }

    // A plan of this length, and calls of every other kind: at least ten in all.
    void step(int64_t length) {
        gpu_context context = contexts_[at(length) % contexts_.size()].get();
        transform(context, length, precompiled);
        // About a hundred, which is three times the unused modules that stay loaded.
        if (length % 101 == 50) {
            transform(context, length, {GPU_BACKEND_BUILTIN});
        }
        // The driver takes 40 ms to compile cuFFT's kernels for a new length, one at a time.
        if (length % 19 == 0) {
            transform(context, length, {GPU_BACKEND_VENDOR});
        }
        const gpuship::Memory memory = gpuship::device_alloc(context, 1024);
        const gpuship::Event event = gpuship::make_event(context);
        gpuship::check(gpu_copy_to_device(context, memory.get(), input_.data(), 1024));
        gpuship::check(gpu_event_record(event.get()));
        wrong_ +=
            gpu_copy_to_host(context, nullptr, memory.get(), 1024) == GPU_ERROR_INVALID_ARGUMENT
                ? 0
                : 1;
        if (length % 23 == 0) {
            others(contexts_[at(length) % 4].get());
        }
    }

    [[nodiscard]] int wrong() const { return wrong_; }

private:
    void others(gpu_context context) {
        const uint64_t bytes = input_.size() * 4;
        auto gemm = sized<gpu_gemm_desc>();
        gemm.type = GPU_FLOAT32;
        gemm.m = gemm.n = gemm.k = 16;
        gpuship::check(gpu_gemm(context, &gemm, nullptr, input_.data(), bytes, input_.data(), bytes,
                                nullptr, output_.data(), bytes));
        auto conv = sized<gpu_conv_desc>();
        conv.lengths[0] = 100;
        conv.kernel_lengths[0] = 5;
        gpuship::check(gpu_conv_execute(gpuship::make_conv(context, conv, input_.data(), 20).get(),
                                        1, input_.data(), bytes, output_.data(), bytes));
        auto filter = sized<gpu_filter_desc>();
        filter.block_frames = 100;
        gpuship::check(
            gpu_filter_process(gpuship::make_filter(context, filter, input_.data(), 36, 9).get(),
                               input_.data(), bytes, 100, output_.data(), bytes, 100, nullptr));
        auto spectrum = sized<gpu_spectrum_desc>();
        spectrum.frame_length = spectrum.block_samples = 64;
        gpuship::check(gpu_spectrum_process(gpuship::make_spectrum(context, spectrum).get(),
                                            input_.data(), bytes, 200, output_.data(), bytes, 9,
                                            nullptr));
    }

    const std::vector<gpuship::Context>& contexts_;
    std::vector<float> input_;
    std::vector<float> output_;
    int wrong_ = 0;
};

struct Usage {
    uint64_t host;
    uint64_t free_on_card;
};

// Every length from 2 to `longest`, shared among threads.
Usage run_pass(const std::vector<gpuship::Context>& contexts, const char* name) {
    const auto start = std::chrono::steady_clock::now();
    std::atomic<int64_t> next{2};
    std::array<std::future<int>, 12> threads;
    for (std::future<int>& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            Workload workload(contexts);
            for (int64_t length = next++; length <= longest; length = next++) {
                workload.step(length);
            }
            return workload.wrong();
        });
    }
    for (std::future<int>& thread : threads) {
        CHECK(thread.get() == 0);
    }
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    const Usage usage{resident_bytes(), info_of(contexts[0].get()).free_bytes};
    std::printf("after the %s pass, of %.0f s: host %.1f MB, free on the card %.1f MB\n", name,
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                static_cast<double>(usage.host) / 1e6,
                static_cast<double>(usage.free_on_card) / 1e6);
    static_cast<void>(std::fflush(stdout));
    return usage;
}

}  // namespace

TEST_CASE("alone: 100000 calls on 200 contexts leave memory flat") {
    require(GPU_FEATURE_GEMM);
    require(GPU_FEATURE_CONV);
    if (!on_real_gpu()) {
        skip("the sweeps count the stand-ins' objects exactly");
    }
    std::vector<gpuship::Context> contexts(200);
    std::ranges::generate(contexts, [] { return gpuship::make_context(); });
    // The first pass sizes each context's staging, and has the driver compile the kernels.
    const Usage before = run_pass(contexts, "first");
    const Usage after = run_pass(contexts, "second");
    // A kilobyte lost with each plan would be 10 MB.
    CHECK(after.host < before.host + 8'000'000);
    CHECK(after.free_on_card + 8'000'000 > before.free_on_card);
}
