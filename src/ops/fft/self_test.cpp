#include "ops/self_test.hpp"

#include <gpuship/start.h>

#include "ops/fft/plan.hpp"

namespace gpuship::fft {
namespace {

using namespace ops;
using device::CallerBuffer;

double answer_error(const SharedContext& context, int32_t backend, uint32_t flags) {
    constexpr size_t length = 128;
    const Floats input = pattern(2 * length, 0.7);
    Floats output = poisoned(input.size());
    gpu_fft_desc desc{};
    desc.flags = flags;
    desc.backend = backend;
    desc.lengths[0] = length;
    Plan(context, desc)
        .execute(GPU_FFT_FORWARD, 1, buffer("input", input), buffer("output", output));
    return relative_error(output,
                          [&](size_t index) { return transformed_at(input, 0, length, index); });
}

double known_answer(const SharedContext& context, int32_t backend) {
    return answer_error(context, backend, GPU_FFT_QUICK);
}

double generated_answer(const SharedContext& context) {
    return answer_error(context, GPU_BACKEND_BUILTIN, 0);
}

void add_fft(Spread& spread, int32_t kind, int64_t length, int64_t second_length) {
    gpu_fft_desc desc{};
    desc.flags = spread.flags(GPU_FFT_QUICK);
    desc.kind = kind;
    desc.precision = spread.type(false);
    desc.lengths[0] = length;
    desc.lengths[1] = second_length;
    desc.max_batch = divide_up(spread.draw(1, 8192), length * std::max<int64_t>(second_length, 1));
    const bool inverse = kind == GPU_FFT_C2R || (kind == GPU_FFT_C2C && spread.toss());
    constexpr std::array kinds = {"C2C", "R2C", "C2R"};
    spread.add(cat(desc.max_batch, " ", kinds.at(static_cast<size_t>(kind)), " of ", length,
                   second_length != 0 ? cat("x", second_length) : ""),
               [=](const SharedContext& context, int32_t backend, const CallerBuffer& noise,
                   const CallerBuffer& output) mutable {
                   desc.backend = backend;
                   Plan(context, desc)
                       .execute(inverse ? GPU_FFT_INVERSE : GPU_FFT_FORWARD, desc.max_batch, noise,
                                output);
               });
}

void add_ffts(Spread& spread, int64_t length) {
    for (const int32_t kind : {GPU_FFT_C2C, GPU_FFT_R2C, GPU_FFT_C2R}) {
        add_fft(spread, kind, length, 0);
    }
}

void add_fixed_jobs(Spread& spread) {
    for (int64_t length = 2; length <= 1 << 16; length *= 2) {
        add_ffts(spread, length);
    }
    for (const int64_t length : {15, 17, 243, 1000, 1009, 10'007, 44'100}) {
        add_ffts(spread, length);
    }
    for (const int64_t rows : {32, 256, 512}) {
        add_fft(spread, GPU_FFT_C2C, rows, 12);
    }
}

void add_random_jobs(Spread& spread) {
    add_ffts(spread, spread.draw(2, 5000));
    const auto kind = static_cast<int32_t>(spread.draw(GPU_FFT_C2C, GPU_FFT_C2R));
    const int64_t rows = spread.draw(2, 100);
    add_fft(spread, kind, rows, spread.draw(2, 100));
}

double time_job(Stopwatch& watch, int32_t backend, int32_t kind, int64_t length) {
    gpu_fft_desc desc = on_card<gpu_fft_desc>(backend);
    desc.kind = kind;
    desc.lengths[0] = length;
    desc.max_batch = watch.bytes() / (8 * (kind == GPU_FFT_R2C ? length / 2 + 1 : length));
    Plan plan(watch.context(), desc);
    return watch.milliseconds(
        [&] { plan.execute(GPU_FFT_FORWARD, desc.max_batch, watch.input(), watch.output()); });
}

std::vector<Timing> timings() {
    std::vector<Timing> all;
    for (const int64_t length : {256, 4096, 65'536, 1000, 1009}) {
        all.push_back({cat("C2C FFT of ", length), [=](Stopwatch& watch, int32_t backend) {
                           return time_job(watch, backend, GPU_FFT_C2C, length);
                       }});
    }
    all.push_back({"R2C FFT of 4096", [](Stopwatch& watch, int32_t backend) {
                       return time_job(watch, backend, GPU_FFT_R2C, 4096);
                   }});
    return all;
}

}  // namespace

constinit const ops::SelfTest self_test{.name = "fft",
                                        .feature = GPU_FEATURE_FFT,
                                        .known_answer = known_answer,
                                        .add_fixed_jobs = add_fixed_jobs,
                                        .add_random_jobs = add_random_jobs,
                                        .timings = timings,
                                        .generated_answer = generated_answer,
                                        .generated_jobs = 14};

}  // namespace gpuship::fft
