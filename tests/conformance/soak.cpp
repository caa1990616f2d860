// Long use must leave memory where it was.
#include "conformance/suite.hpp"
#include "support/system.hpp"

using namespace testing;

namespace {

constexpr int64_t longest = 10'100;

class Workload {
public:
    explicit Workload(size_t context_count) : input_(2 * longest, 0.5F), output_(2 * longest) {
        while (contexts_.size() < context_count) {
            contexts_.push_back(gpuship::make_context());
        }
    }

    // A plan of this length, and calls of every other kind: at least ten in all.
    void step(int64_t length) {
        gpu_context context = contexts_[at(length) % contexts_.size()].get();
        const uint64_t bytes = input_.size() * 4;
        auto fft = sized<gpu_fft_desc>();
        fft.lengths[0] = length;
        gpuship::check(gpu_fft_execute(gpuship::make_fft(context, fft).get(), GPU_FFT_FORWARD, 1,
                                       input_.data(), bytes, output_.data(), bytes));
        wrong_ += std::abs(output_[0] / static_cast<float>(length) - 0.5F) < 1e-4 ? 0 : 1;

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
    [[nodiscard]] uint64_t free_on_card() const { return info_of(contexts_[0].get()).free_bytes; }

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
        gpuship::check(
            gpu_conv_execute(gpuship::make_conv(context, conv, input_.data(), bytes).get(), 1,
                             input_.data(), bytes, output_.data(), bytes));
        auto filter = sized<gpu_filter_desc>();
        filter.block_frames = 100;
        gpuship::check(
            gpu_filter_process(gpuship::make_filter(context, filter, input_.data(), bytes, 9).get(),
                               input_.data(), bytes, 100, output_.data(), bytes, 100, nullptr));
    }

    std::vector<gpuship::Context> contexts_;
    std::vector<float> input_;
    std::vector<float> output_;
    int wrong_ = 0;
};

}  // namespace

TEST_CASE("alone: 100000 calls on 200 contexts leave memory flat") {
    require(GPU_FEATURE_FFT);
    if (!on_real_gpu()) {
        skip("the scenarios count the stand-ins' objects exactly");
    }
    Workload workload(200);
    // The warm-up sizes each context's staging and has the libraries load their kernels.
    for (int64_t length = longest - 400; length < longest; ++length) {
        workload.step(length);
    }
    uint64_t host = 0;
    uint64_t card = 0;
    constexpr int64_t count = 10'000;
    for (int64_t step = 0; step < count; ++step) {
        workload.step(step * 7919 % count + 2);
        if (step % 2000 == 1999 || step == 0) {
            std::printf("after %5d lengths: host %.1f MB, card free %.1f MB\n",
                        static_cast<int>(step + 1), static_cast<double>(resident_bytes()) / 1e6,
                        static_cast<double>(workload.free_on_card()) / 1e6);
            static_cast<void>(std::fflush(stdout));
        }
        if (step == 1999) {
            host = resident_bytes();
            card = workload.free_on_card();
        }
    }
    CHECK(workload.wrong() == 0);
    // A kilobyte lost with each plan would be 8 MB.
    CHECK(resident_bytes() < host + 8'000'000);
    CHECK(workload.free_on_card() + 8'000'000 > card);
}
