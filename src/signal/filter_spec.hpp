// A gpu_filter_desc, checked and with its defaults filled in, and the arithmetic of its frames.
#pragma once

#include <gpuship/filter.h>

#include "core/element.hpp"
#include "runtime/view.hpp"

namespace gpuship::signal {

struct FilterSpec {
    Element sample_type;
    Element tap_type;
    bool taps_per_channel = false;
    bool interleaved = false;
    int64_t channels = 1;
    int64_t decimation = 1;
    int64_t max_taps = 1;
    int64_t block_frames = 0;  // 0 if not known
    int64_t input_channel_stride = 0;
    int64_t output_channel_stride = 0;
    runtime::Memory input_memory{};
    runtime::Memory output_memory{};
    runtime::Memory taps_memory{};

    [[nodiscard]] Element output_type() const {
        return {sample_type.is_double, sample_type.is_complex || tap_type.is_complex};
    }
    [[nodiscard]] int64_t filters() const { return taps_per_channel ? channels : 1; }
    // The earlier frames that an output frame can depend on.
    [[nodiscard]] int64_t overlap() const { return max_taps - 1; }
};

FilterSpec read_spec(const gpu_filter_desc& desc, int64_t tap_count);

// Signals in memory are arrays of two dimensions, in the order that the channel layout gives them,
// so that packing one keeps its layout.
struct SignalAxes {
    size_t channel;
    size_t frame;

    explicit SignalAxes(bool interleaved)
        : channel(interleaved ? 3 : 2), frame(interleaved ? 2 : 3) {}

    // `channel_stride` counts for planar signals only.
    [[nodiscard]] Strided shape(Element type, int64_t channels, int64_t frames,
                                int64_t channel_stride) const;
    [[nodiscard]] runtime::View part(const runtime::View& signal, int64_t first_channel,
                                     int64_t channels, int64_t first_frame, int64_t frames) const;
};

// Frames `begin` to `end` of the full result, counted from the call's first input frame. Of these,
// `first` and every `decimation`th after it are kept.
struct Span {
    int64_t begin = 0;
    int64_t end = 0;
    int64_t first = 0;
    int64_t decimation = 1;

    [[nodiscard]] int64_t kept_before(int64_t frame) const {
        return frame <= first ? 0 : divide_up(frame - first, decimation);
    }
    [[nodiscard]] int64_t kept() const { return kept_before(end); }
};

Span whole_span(int32_t mode, int64_t frames, int64_t tap_count, int64_t decimation);
// The next `frames` of a stream that has had `position`.
Span stream_span(int64_t position, int64_t frames, int64_t decimation);

}  // namespace gpuship::signal
