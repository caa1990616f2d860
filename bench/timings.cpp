// Compiling takes far longer than timing, so it is done first, on all the processors. VkFFT comes
// after everything else, so that a fault in one of its kernels costs no other figure.
#include "timings.hpp"

#include <atomic>
#include <cmath>
#include <cstdio>
#include <thread>

#include "track.hpp"

namespace bench {
namespace {

using gpuship::check;

constexpr int timed_rounds = 3;
constexpr int timed_calls = 2;

// What is kept for a shape between the steps.
struct Entry {
    Timing* timing = nullptr;
    std::unique_ptr<CufftPlan> cufft;
    std::unique_ptr<CufftPlan> to_spectrum;  // makes the input of a C2R
    VkfftModule::Plan vkfft;
    std::vector<double> expected;  // the two ends of cuFFT's result
};

// Runs `step` unless an earlier one has failed, and keeps the message if it throws.
void attempt(std::string& failure, const Action& step) {
    try {
        if (failure.empty()) {
            step();
        }
    } catch (const std::exception& error) {
        failure = error.what();
    }
}

// Each thread has a context of its own. The largest shapes go first, since they take the longest.
void plan_in_parallel(const char* whose, std::vector<Entry>& entries,
                      const std::function<void(Entry&, gpu_context)>& plan) {
    std::vector<Entry*> queue(entries.size());
    std::ranges::transform(entries, queue.begin(), [](Entry& entry) { return &entry; });
    std::ranges::sort(queue, std::greater(),
                      [](const Entry* entry) { return entry->timing->shape.size(); });
    const size_t processors = std::max(std::thread::hardware_concurrency(), 1U);
    std::vector<gpuship::Context> contexts(std::min({processors, size_t{14}, queue.size()}));
    std::ranges::generate(contexts, [] { return gpuship::make_context(); });
    std::atomic<size_t> next = 0;
    const auto work = [&](gpu_context context) {
        for (size_t index = next++; index < queue.size(); index = next++) {
            plan(*queue[index], context);
        }
    };
    const double milliseconds = wall_milliseconds([&] {
        std::vector<std::jthread> threads(contexts.size());
        std::ranges::transform(contexts, threads.begin(), [&](const gpuship::Context& context) {
            return std::jthread(work, context.get());
        });
    });
    // Tables may still be on their way. A fault shows again in the calls that follow.
    cudaDeviceSynchronize();
    std::fprintf(stderr, "Planning for %s took %.1f s\n", whose, milliseconds / 1000);
}

template <typename Real>
std::vector<double> read_ends(gpu_context context, const void* result, uint64_t bytes) {
    constexpr size_t count = size_t{1} << 15U;
    constexpr size_t end_bytes = count * sizeof(Real);
    std::vector<Real> ends(2 * count);
    check(gpu_copy_to_host(context, ends.data(), result, end_bytes));
    check(gpu_copy_to_host(context, ends.data() + count,
                           static_cast<const char*>(result) + bytes - end_bytes, end_bytes));
    return {ends.begin(), ends.end()};
}

double relative_error(const std::vector<double>& actual, const std::vector<double>& expected) {
    double error = 0;
    double energy = 0;
    for (size_t index = 0; index < expected.size(); ++index) {
        error += std::pow(actual.at(index) - expected[index], 2);
        energy += std::pow(expected[index], 2);
    }
    return std::sqrt(error / energy);
}

void require_within(double error, double limit) {
    if (std::isnan(error) || error > limit) {
        std::array<char, 64> text{};
        std::snprintf(text.data(), text.size(), "the result differs from cuFFT's by %.2g", error);
        throw std::runtime_error(text.data());
    }
}

class Timer {
public:
    explicit Timer(uint32_t flags) : flags_(flags) {}

    // Our plan is dropped, since it may hold gigabytes. Its kernels stay compiled.
    void plan_ours_and_cufft(Entry& entry, gpu_context context) const {
        const Shape& shape = entry.timing->shape;
        gpuship::make_fft(context, shape.desc(flags_));
        entry.cufft = std::make_unique<CufftPlan>(shape, shape.batch());
        if (shape.kind == GPU_FFT_C2R) {
            entry.to_spectrum = std::make_unique<CufftPlan>(
                Shape{shape.lengths, GPU_FFT_R2C, shape.is_double}, shape.batch());
        }
    }

    void plan_vkfft(Entry& entry, const VkfftModule& vkfft) const {
        entry.vkfft = vkfft.plan(entry.timing->shape, entry.timing->shape.batch(), track_.stream());
    }

    void time_ours_and_cufft(Entry& entry) {
        Timing& timing = *entry.timing;
        const Shape& shape = timing.shape;
        const gpuship::FftPlan plan = gpuship::make_fft(track_.context(), shape.desc(flags_));
        prepare_input(entry);
        const Action ours = [&] { track_.run(plan.get(), shape, input_); };
        const Action cufft = [&] { track_.run(*entry.cufft, track_.spare(), track_.output()); };

        start_afresh(shape);
        cufft();
        entry.expected = ends(shape, track_.output());
        start_afresh(shape);
        ours();
        timing.error = relative_error(ends(shape, track_.output()), entry.expected);
        std::tie(timing.ours, timing.cufft) = race(
            timed_rounds, [&](const Action& action) { return time(shape, action); }, ours, cufft);

        require_within(timing.error, shape.is_double ? 2e-14 : 2e-6);
        auto info = gpuship::sized<gpu_plan_info>();
        check(gpu_fft_get_info(plan.get(), &info));
        if (info.kernels != GPU_KERNELS_GENERATED) {
            throw std::runtime_error("the plan's kernels are not generated");
        }
    }

    void time_vkfft(Entry& entry) {
        const Shape& shape = entry.timing->shape;
        prepare_input(entry);
        void* work_area = track_.work_area(VkfftModule::work_bytes);
        const auto vkfft = [&] { return entry.vkfft(track_.spare(), track_.output(), work_area); };
        start_afresh(shape);
        // VkFFT computes its twiddle factors with the card's fast sine, so it gets a looser limit.
        require_within(relative_error(ends(shape, vkfft()), entry.expected), 1e-4);
        std::array<double, timed_rounds> times{};
        std::ranges::generate(times, [&] { return time(shape, vkfft); });
        std::ranges::sort(times);
        entry.timing->vkfft = times[timed_rounds / 2];
    }

private:
    // The libraries agree on a C2R only if its input is the spectrum of a real signal.
    void prepare_input(const Entry& entry) {
        input_ = entry.timing->shape.is_double ? track_.doubles() : track_.floats();
        if (entry.to_spectrum) {
            track_.run(*entry.to_spectrum, input_, spectrum_.get());
            input_ = spectrum_.get();
        }
    }

    void refill_spare(const Shape& shape) const {
        check(gpu_copy_on_device(track_.context(), track_.spare(), input_, shape.input_bytes()));
    }

    // The output is filled with NaNs, so that no side passes with another's result.
    void start_afresh(const Shape& shape) const {
        refill_spare(shape);
        must(cudaMemsetAsync(track_.output(), 0xFF, shape.output_bytes(), track_.stream()));
    }

    [[nodiscard]] double time(const Shape& shape, const Action& action) const {
        refill_spare(shape);
        return track_.cards_time(action, timed_calls);
    }

    [[nodiscard]] std::vector<double> ends(const Shape& shape, const void* result) const {
        const auto read = shape.is_double ? read_ends<double> : read_ends<float>;
        return read(track_.context(), result, shape.output_bytes());
    }

    uint32_t flags_;
    Track track_;
    gpuship::Memory spectrum_ = gpuship::device_alloc(track_.context(), Track::bytes);
    void* input_ = nullptr;
};

void report(const Timing& timing, const char* peer, double theirs, const std::string& failure) {
    std::fprintf(stderr, "%-28s %7.3f ms, %s %7.3f, %.2fx, error %.1e %s\n",
                 timing.shape.name().c_str(), timing.ours, peer, theirs, timing.ours / theirs,
                 timing.error, failure.c_str());
}

}  // namespace

void time_shapes(std::vector<Timing>& timings, uint32_t flags, const VkfftModule* vkfft) {
    Timer timer(flags);
    std::vector<Entry> entries(timings.size());
    for (size_t index = 0; index < timings.size(); ++index) {
        entries[index].timing = &timings[index];
    }
    plan_in_parallel("gpuship and cuFFT", entries, [&](Entry& entry, gpu_context context) {
        attempt(entry.timing->failure, [&] { timer.plan_ours_and_cufft(entry, context); });
    });
    for (Entry& entry : entries) {
        Timing& timing = *entry.timing;
        attempt(timing.failure, [&] { timer.time_ours_and_cufft(entry); });
        entry.cufft.reset();
        report(timing, "cuFFT", timing.cufft, timing.failure);
    }
    if (vkfft == nullptr) {
        return;
    }

    std::erase_if(entries, [](const Entry& entry) {
        return entry.timing->shape.is_double || !entry.timing->failure.empty();
    });
    std::string no_context;
    attempt(no_context, [&] {
        plan_in_parallel("VkFFT", entries, [&](Entry& entry, gpu_context /*context*/) {
            attempt(entry.timing->vkfft_failure, [&] { timer.plan_vkfft(entry, *vkfft); });
        });
    });
    for (Entry& entry : entries) {
        Timing& timing = *entry.timing;
        if (!no_context.empty()) {
            timing.vkfft_failure = no_context;
        }
        attempt(timing.vkfft_failure, [&] { timer.time_vkfft(entry); });
        entry.vkfft = nullptr;
        report(timing, "VkFFT", timing.vkfft, timing.vkfft_failure);
    }
}

}  // namespace bench
