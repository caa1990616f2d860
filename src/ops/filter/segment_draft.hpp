// The ends of a generated kernel that does overlap-save, or its first or last pass.
//
// Real taps treat the two parts of a value alike, so a line of a real signal carries two segments:
// one as its real parts and the next as its imaginary parts.
#pragma once

#include "ops/filter/method.hpp"
#include "stream/signal_draft.hpp"

namespace gpuship::filter {

struct SegmentArguments : transform::GeneratedArguments {
    stream::SignalArguments signal;
    // The good samples of a segment, and those before them, which have wrapped around.
    int64_t hop = 0;
    int64_t overlap = 0;
    // As in kernels::Kept, for the `target`.
    int64_t channel_stride = 0;
    int64_t frame_stride = 1;
    int32_t count = 0;
    int32_t phase = 0;
    // The blocks from `working_blocks` on save the samples from `history_start` on.
    void* next_history = nullptr;
    int64_t history_start = 0;
    int32_t working_blocks = 0;
    // From transfer::Flow::flags_for().
    int32_t has_flags = 0;
    void* flags = nullptr;
};

// The samples of a channel that a stream keeps, as stream::History has them.
inline int64_t history_length(const Spec& spec) { return round_up(spec.overlap(), 2); }

class SegmentDraft {
public:
    // A tile has at most `tile_frames`.
    SegmentDraft(transform::PassDraft& draft, const SegmentArguments& fields, const Spec& spec,
                 const Method& method, int64_t tile_frames);

    codegen::Points read(std::span<const codegen::Point> points);
    void write(const codegen::Point& point, const codegen::Complex& value);
    // The channel's bins start this far after the first channel's.
    codegen::Index response_of(const transform::PassDraft::Line& line);
    // One sample for each thread of the blocks that have no lines.
    void save_history();
    // The last that a block does.
    void raise_flag();

private:
    void write_frame(const codegen::Index& channel, const codegen::Index& frame,
                     const codegen::Complex& value, codegen::Condition is_good);

    transform::PassDraft& draft_;
    codegen::Program& program_;
    const SegmentArguments& fields_;
    const Spec& spec_;
    const Method& method_;
    int64_t tile_frames_;
    stream::SignalLayout layout_;
    codegen::Index hop_;
    codegen::Index overlap_;
    codegen::Index unit_;
    stream::SignalDraft signal_;
};

}  // namespace gpuship::filter
