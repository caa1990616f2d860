// The steps around the FFTs of overlap-save. They work on rows of [channel][segment][sample], where
// segment s starts at frame `first + s * hop` of its channel. One thread holds one element.
#pragma once

#include "kernels/basics.hpp"

namespace gpuship::kernels {

struct SegmentArguments {
    int64_t count;  // channels * segments * length

    // Frames `origin` to `origin + frames` of the signal
    const void* source;
    int64_t origin;
    int64_t frames;
    int64_t channel_stride;
    int64_t frame_stride;
    // Frames before 0, as [channel][history_frames]; null for silence
    const void* history;
    int64_t history_frames;

    void* rows;
    int64_t row_stride;
    int64_t length;
    int64_t segments;
    int64_t first;
    int64_t hop;
};

template <typename T>
GPUSHIP_KERNEL_CODE void store(T& target, T value) {
    target = value;
}

template <typename Real>
GPUSHIP_KERNEL_CODE void store(Complex<Real>& target, Real value) {
    target = {value, 0};
}

// Cuts the signal into rows. Frames that neither source nor history has are zero.
template <typename Source, typename Row>
GPUSHIP_KERNEL_CODE void segment(const SegmentArguments& arguments, int64_t index) {
    const int64_t sample = take(index, arguments.length);
    const int64_t row = index;
    const int64_t frame =
        arguments.first + take(index, arguments.segments) * arguments.hop + sample;
    const int64_t channel = index;
    Source value{};
    if (frame < 0) {
        if (arguments.history != nullptr) {
            value = static_cast<const Source*>(
                arguments.history)[(channel + 1) * arguments.history_frames + frame];
        }
    } else if (const int64_t offset = frame - arguments.origin;
               offset >= 0 && offset < arguments.frames) {
        value = static_cast<const Source*>(
            arguments.source)[channel * arguments.channel_stride + offset * arguments.frame_stride];
    }
    store(static_cast<Row*>(arguments.rows)[row * arguments.row_stride + sample], value);
}

struct MultiplyArguments {
    int64_t count;  // channels * segments * bins
    void* rows;
    const void* responses;
    int64_t response_stride;  // from one channel's to the next; 0 if they share one
    int64_t bins;
    int64_t segments;
    double scale;
};

template <typename T>
GPUSHIP_KERNEL_CODE void multiply(const MultiplyArguments& arguments, int64_t index) {
    T& element = static_cast<T*>(arguments.rows)[index];
    const int64_t bin = take(index, arguments.bins);
    take(index, arguments.segments);
    const T x = element;
    const T h =
        scaled(static_cast<const T*>(arguments.responses)[index * arguments.response_stride + bin],
               arguments.scale);
    element = {x.re * h.re - x.im * h.im, x.re * h.im + x.im * h.re};
}

struct KeepArguments {
    int64_t count;  // channels * frames

    const void* rows;
    int64_t row_stride;
    int64_t segments;
    int64_t overlap;  // samples at the start of each row that have wrapped around
    int64_t hop;
    int64_t phase;  // the first kept sample, counted over the rows' good samples
    int64_t decimation;

    void* target;
    int64_t channels;
    int64_t frames;
    int64_t channel_stride;
    int64_t frame_stride;
};

// Writes the good samples that decimation keeps. Threads follow the target's order.
template <typename T>
GPUSHIP_KERNEL_CODE void keep(const KeepArguments& arguments, int64_t index) {
    const bool interleaved = arguments.frame_stride != 1;
    const int64_t inner = take(index, interleaved ? arguments.channels : arguments.frames);
    const int64_t channel = interleaved ? inner : index;
    const int64_t frame = interleaved ? index : inner;
    int64_t position = arguments.phase + frame * arguments.decimation;
    const int64_t sample = arguments.overlap + take(position, arguments.hop);
    const int64_t row = channel * arguments.segments + position;
    static_cast<T*>(
        arguments.target)[channel * arguments.channel_stride + frame * arguments.frame_stride] =
        static_cast<const T*>(arguments.rows)[row * arguments.row_stride + sample];
}

}  // namespace gpuship::kernels
