#include "ops/self_test.hpp"

#include <gpuship/start.h>

#include "ops/filter/plan.hpp"

namespace gpuship::filter {
namespace {

using namespace ops;
using device::CallerBuffer;

double known_answer(const SharedContext& context, int32_t backend) {
    const Floats input = pattern(200, 0.7);
    const Floats taps = pattern(13, 1.3);
    Floats output = poisoned(input.size() + taps.size() - 1);
    gpu_filter_desc desc{};
    desc.flags = GPU_FILTER_QUICK;
    desc.backend = backend;
    desc.block_frames = std::ssize(input);
    Plan(context, desc, buffer("taps", taps), std::ssize(taps))
        .execute(GPU_FILTER_FULL, {buffer("input", input), std::ssize(input)},
                 {buffer("output", output), std::ssize(output)});
    return relative_error(output, [&](size_t index) { return convolved_at(input, taps, index); });
}

void add_filter(Spread& spread, int64_t taps, bool is_complex, bool has_complex_taps,
                int64_t channels) {
    gpu_filter_desc desc{};
    desc.flags = spread.flags(GPU_FILTER_QUICK);
    desc.sample_type = spread.type(is_complex);
    desc.tap_type = spread.type(has_complex_taps);
    desc.channels = static_cast<int32_t>(channels);
    if (channels > 1) {
        desc.flags |= spread.toss() ? uint32_t{GPU_FILTER_TAPS_PER_CHANNEL} : 0;
        desc.channel_layout = spread.toss() ? GPU_CHANNELS_INTERLEAVED : GPU_CHANNELS_PLANAR;
        desc.decimation = spread.toss() ? 1 : spread.draw(2, 20);
    }
    const int64_t frames = spread.draw(8000, 12'000);
    spread.add(
        cat(taps, " taps on ", channels, " channels"),
        [=](const SharedContext& context, int32_t backend, const CallerBuffer& noise,
            const CallerBuffer& output) mutable {
            desc.backend = backend;
            const int64_t filters = (desc.flags & GPU_FILTER_TAPS_PER_CHANNEL) != 0 ? channels : 1;
            Plan plan(context, desc, coefficients(noise, filters * taps, desc.tap_type), taps);
            // A long block and a short one may each have their own kernels.
            plan.process({noise, frames}, {output, frames});
            plan.process({noise, 100}, {second_half(output), 100});
        });
}

void add_fixed_jobs(Spread& spread) {
    for (const int64_t taps : {3, 100, 400, 1000, 3000, 20'000}) {
        add_filter(spread, taps, false, false, 1);
        add_filter(spread, taps, true, false, 1);
    }
    add_filter(spread, 3, true, true, 1);
}

void add_random_jobs(Spread& spread) {
    const int64_t taps = spread.draw(1, int64_t{4} << spread.draw(0, 10));
    const bool is_complex = spread.toss();
    const bool has_complex_taps = spread.toss();
    add_filter(spread, taps, is_complex, has_complex_taps, spread.draw(2, 9));
}

double time_job(Stopwatch& watch, int32_t backend, int64_t taps) {
    Plan plan(watch.context(), on_card<gpu_filter_desc>(backend), watch.weights(taps), taps);
    return watch.milliseconds([&] {
        plan.execute(GPU_FILTER_SAME, {watch.input(), watch.bytes() / 4},
                     {watch.output(), watch.bytes() / 4});
    });
}

std::vector<Timing> timings() {
    std::vector<Timing> all;
    for (const int64_t taps : {255, 48'000}) {
        all.push_back({cat("Filter of ", taps, " taps"), [=](Stopwatch& watch, int32_t backend) {
                           return time_job(watch, backend, taps);
                       }});
    }
    return all;
}

}  // namespace

constinit const ops::SelfTest self_test{.name = "filter",
                                        .feature = GPU_FEATURE_FFT,
                                        .known_answer = known_answer,
                                        .add_fixed_jobs = add_fixed_jobs,
                                        .add_random_jobs = add_random_jobs,
                                        .timings = timings,
                                        .generated_jobs = 8};

}  // namespace gpuship::filter
