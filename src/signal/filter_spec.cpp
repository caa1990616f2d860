#include "signal/filter_spec.hpp"

#include "runtime/plan.hpp"

namespace gpuship::signal {

FilterSpec read_spec(const gpu_filter_desc& desc, int64_t tap_count) {
    constexpr int64_t most_taps = int64_t{1} << 27;
    check_flags("desc->flags", desc.flags, GPU_FILTER_TAPS_PER_CHANNEL);
    runtime::check_backend(desc.backend);
    FilterSpec spec;
    spec.sample_type =
        desc.sample_type == 0 ? Element{} : read_element("desc->sample_type", desc.sample_type);
    spec.tap_type =
        desc.tap_type == 0 ? spec.sample_type : read_element("desc->tap_type", desc.tap_type);
    if (spec.tap_type.is_double != spec.sample_type.is_double) {
        refuse("desc->tap_type must have the precision of desc->sample_type");
    }
    spec.taps_per_channel = (desc.flags & GPU_FILTER_TAPS_PER_CHANNEL) != 0;
    spec.interleaved = runtime::read_interleaved(desc.channel_layout);
    spec.channels = or_default("desc->channels", desc.channels, 1, max_dimension);
    spec.decimation = or_default("desc->decimation", desc.decimation, 1, max_dimension);
    spec.max_taps = or_default("desc->max_taps", desc.max_taps,
                               in_range("tap_count", tap_count, 1, most_taps), most_taps);
    spec.block_frames = in_range("desc->block_frames", desc.block_frames, 0, max_size);
    spec.input_channel_stride =
        in_range("desc->input_channel_stride", desc.input_channel_stride, 0, max_size);
    spec.output_channel_stride =
        in_range("desc->output_channel_stride", desc.output_channel_stride, 0, max_size);
    if (spec.interleaved && (spec.input_channel_stride != 0 || spec.output_channel_stride != 0)) {
        refuse(
            "desc->input_channel_stride and desc->output_channel_stride are for planar channels "
            "only");
    }
    spec.input_memory = runtime::read_memory("desc->input_memory", desc.input_memory);
    spec.output_memory = runtime::read_memory("desc->output_memory", desc.output_memory);
    spec.taps_memory = runtime::read_memory("desc->taps_memory", desc.taps_memory);
    product("desc->channels times the taps", {spec.channels, spec.max_taps, 64});
    return spec;
}

Strided SignalAxes::shape(Element type, int64_t channels, int64_t frames,
                          int64_t channel_stride) const {
    product("frames times channels", {channels, frames, type.bytes()});
    Strided result;
    result.element_bytes = type.bytes();
    result.extents[channel] = channels;
    result.extents[frame] = frames;
    result.strides = {0, 0, channel > frame ? channels : channel_stride, 1};
    return result;
}

runtime::View SignalAxes::part(const runtime::View& signal, int64_t first_channel, int64_t channels,
                               int64_t first_frame, int64_t frames) const {
    std::array<int64_t, 4> first{};
    std::array<int64_t, 4> extents{1, 1, 1, 1};
    first[channel] = first_channel;
    first[frame] = first_frame;
    extents[channel] = channels;
    extents[frame] = frames;
    return signal.part(first, extents);
}

Span whole_span(int32_t mode, int64_t frames, int64_t tap_count, int64_t decimation) {
    one_of("mode", mode, {GPU_FILTER_FULL, GPU_FILTER_SAME, GPU_FILTER_VALID});
    if (in_range("frames", frames, 0, max_size) == 0) {
        return {};
    }
    const int64_t begin = mode == GPU_FILTER_FULL   ? 0
                          : mode == GPU_FILTER_SAME ? (tap_count - 1) / 2
                                                    : std::min(frames, tap_count) - 1;
    const int64_t end = mode == GPU_FILTER_FULL   ? frames + tap_count - 1
                        : mode == GPU_FILTER_SAME ? begin + frames
                                                  : std::max(frames, tap_count);
    return {begin, end, begin, decimation};
}

Span stream_span(int64_t position, int64_t frames, int64_t decimation) {
    return {0, in_range("frames", frames, 0, max_size),
            (decimation - position % decimation) % decimation, decimation};
}

}  // namespace gpuship::signal
