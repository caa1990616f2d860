#include "signal/filter_plan.hpp"

#include <gpuship/start.h>

#include "runtime/plan.hpp"

namespace gpuship::signal {

using runtime::Buffer;
using runtime::View;

FilterPlan::FilterPlan(std::shared_ptr<runtime::Context> context, const gpu_filter_desc& desc,
                       const Buffer& taps, int64_t tap_count)
    : context_(std::move(context)), spec_(read_spec(desc, tap_count)), axes_(spec_.interleaved) {
    // Bad taps are refused before the slow part.
    context_->run([&] { static_cast<void>(check_taps(taps, tap_count)); });
    context_->plan(GPU_FEATURE_FFT, [&] {
        for (runtime::DeviceMemory& history : histories_) {
            history = {context_->device(),
                       spec_.channels * spec_.overlap() * spec_.sample_type.bytes()};
        }
        runtime::fit_in_memory(OverlapSave::largest_tile(spec_), [&](int64_t rows, int64_t slots) {
            OverlapSave engine(*context_, spec_, rows);
            const int64_t channels = engine.tile_channels();
            const int64_t frames = engine.tile_frames();
            runtime::Lane input(*context_, spec_.input_memory,
                                channels * (frames + spec_.overlap()) * spec_.sample_type.bytes(),
                                slots);
            output_lane_ = {
                *context_, spec_.output_memory,
                channels * divide_up(frames, spec_.decimation) * spec_.output_type().bytes(),
                slots};
            input_lane_ = std::move(input);
            engine_ = std::move(engine);
        });
        if (spec_.taps_memory == runtime::Memory::Host) {
            context_->reserve_staging(spec_.filters() * spec_.max_taps * spec_.tap_type.bytes());
        }
    });
    workspace_bytes_ =
        2 * histories_[0].bytes() + input_lane_.bytes() + output_lane_.bytes() + engine_.bytes();
    set_taps(taps, tap_count);
}

View FilterPlan::check_taps(const Buffer& taps, int64_t tap_count) const {
    in_range("tap_count", tap_count, 1, spec_.max_taps);
    return runtime::check_buffer(
        context_->device(), taps, spec_.taps_memory,
        SignalAxes(false).shape(spec_.tap_type, spec_.filters(), tap_count, tap_count));
}

void FilterPlan::set_taps(const Buffer& taps, int64_t tap_count) {
    context_->execute([&] {
        const View all = check_taps(taps, tap_count);
        const SignalAxes planar(false);
        has_taps_ = false;
        runtime::Flow flow(*context_);
        for (int64_t first = 0; first < spec_.filters(); first += engine_.tile_channels()) {
            const int64_t count = std::min(engine_.tile_channels(), spec_.filters() - first);
            engine_.set_taps(
                {flow.upload(engine_.spare_room(), planar.part(all, first, count, 0, tap_count)),
                 planar},
                first);
        }
        flow.finish();
        has_taps_ = true;
        tap_count_ = tap_count;
    });
}

Span FilterPlan::execute_span(int32_t mode, int64_t frames) const {
    return whole_span(mode, frames, tap_count_, spec_.decimation);
}

Span FilterPlan::process_span(int64_t frames) const {
    return stream_span(position_, frames, spec_.decimation);
}

Span FilterPlan::flush_span() const { return process_span(position_ == 0 ? 0 : tap_count_ - 1); }

FilterPlan::Job FilterPlan::check_job(const Input& input, const Output& output, const Span& span,
                                      History history) const {
    if (!has_taps_) {
        refuse("plan has no taps, because gpu_filter_set_taps failed part-way; set them again");
    }
    if (in_range("capacity", output.capacity, 0, max_size) < span.kept()) {
        refuse("capacity is ", output.capacity, " frames, but this call produces ", span.kept());
    }
    const int64_t input_stride =
        spec_.input_channel_stride != 0 ? spec_.input_channel_stride : input.frames;
    const int64_t output_stride =
        spec_.output_channel_stride != 0 ? spec_.output_channel_stride : output.capacity;
    if (spec_.channels > 1 && output_stride < span.kept()) {
        refuse("this call produces ", span.kept(), " frames, but desc->output_channel_stride is ",
               output_stride);
    }
    const runtime::Device& device = context_->device();
    const Job job{runtime::check_buffer(
                      device, input.buffer, spec_.input_memory,
                      axes_.shape(spec_.sample_type, spec_.channels, input.frames, input_stride)),
                  runtime::check_buffer(
                      device, output.buffer, spec_.output_memory,
                      axes_.shape(spec_.output_type(), spec_.channels, span.kept(), output_stride)),
                  span, history};
    runtime::check_apart(job.input, job.output);
    return job;
}

void FilterPlan::run_tile(runtime::Flow& flow, const Job& job, int64_t first_channel,
                          int64_t begin) {
    const Span& span = job.span;
    const int64_t channels = std::min(engine_.tile_channels(), spec_.channels - first_channel);
    const int64_t end = std::min(begin + engine_.tile_frames(), span.end);
    const int64_t first_kept = span.kept_before(begin);
    const int64_t kept = span.kept_before(end) - first_kept;
    const bool saves_history = job.history == History::Extend && end == span.end;
    if (kept == 0 && !saves_history) {
        return;
    }

    const int64_t frames = job.input.shape.extents[axes_.frame];
    const int64_t origin = std::clamp<int64_t>(begin - spec_.overlap(), 0, frames);
    const int64_t history_offset = first_channel * spec_.overlap() * spec_.sample_type.bytes();
    const Source source{flow.fetch(input_lane_, axes_.part(job.input, first_channel, channels,
                                                           origin, std::min(end, frames) - origin)),
                        axes_, origin,
                        job.history == History::Ignore || position_ == 0
                            ? nullptr
                            : histories_[0].get() + history_offset};
    if (saves_history) {
        engine_.save_history(source, end, histories_[1].get() + history_offset);
    }
    if (kept != 0) {
        const View target = axes_.part(job.output, first_channel, channels, first_kept, kept);
        engine_.filter(source, first_channel,
                       {begin, end, span.first + first_kept * span.decimation, span.decimation},
                       flow.provide(output_lane_, target));
        flow.deliver(output_lane_, target);
    }
}

int64_t FilterPlan::run(const Job& job) {
    const Span& span = job.span;
    const bool is_one_tile =
        spec_.channels <= engine_.tile_channels() && span.end - span.begin <= engine_.tile_frames();
    runtime::Flow flow(*context_, !is_one_tile);
    for (int64_t channel = 0; channel < spec_.channels; channel += engine_.tile_channels()) {
        for (int64_t begin = span.begin; begin < span.end; begin += engine_.tile_frames()) {
            run_tile(flow, job, channel, begin);
        }
    }
    flow.finish(spec_.input_memory == runtime::Memory::Host ||
                spec_.output_memory == runtime::Memory::Host);
    return span.kept();
}

int64_t FilterPlan::execute(int32_t mode, const Input& input, const Output& output) {
    int64_t produced = 0;
    context_->execute([&] {
        produced = run(check_job(input, output, execute_span(mode, input.frames), History::Ignore));
    });
    return produced;
}

int64_t FilterPlan::process(const Input& input, const Output& output) {
    int64_t produced = 0;
    context_->execute(
        [&] {
            produced = run(check_job(input, output, process_span(input.frames), History::Extend));
        },
        [&] {
            if (input.frames != 0) {
                std::swap(histories_[0], histories_[1]);
                position_ += input.frames;
            }
        });
    return produced;
}

int64_t FilterPlan::flush(const Output& output) {
    int64_t produced = 0;
    context_->execute(
        [&] {
            produced =
                run(check_job({{"input", nullptr, 0}, 0}, output, flush_span(), History::Read));
        },
        [&] { position_ = 0; });
    return produced;
}

void FilterPlan::reset() {
    context_->execute([] {}, [&] { position_ = 0; });
}

gpu_plan_info FilterPlan::info() const {
    return runtime::vendor_plan_info(workspace_bytes_, engine_.tile_frames());
}

}  // namespace gpuship::signal
