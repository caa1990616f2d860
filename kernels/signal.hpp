// Reading a piece of a stream of samples, of any type and layout.
#pragma once

#include "kernels/block.hpp"

namespace gpuship::kernels {

// Of the parts of a sample. Integers are computed with in float.
enum class Format : int32_t { Real, Int16, Int8, Uint8 };

// Sample 0 is the call's first. Samples that are neither here nor in the history are zero.
struct Signal {
    // Samples `origin` to `origin + length`. Strides count parts.
    const void* samples = nullptr;
    int64_t origin = 0;
    int64_t length = 0;
    int64_t channel_stride = 0;
    int64_t stride = 1;
    // Samples before 0, converted, as [channel][history_length]; null for silence
    const void* history = nullptr;
    int64_t history_length = 0;
    Format format = Format::Real;
    int32_t parts = 1;  // 2 if complex
};

// Calls use(pointer to the parts, function that converts one). Full scale becomes 1.
template <typename Real, typename Use>
GPUSHIP_KERNEL_CODE void with_format(const Signal& signal, const Use& use) {
    if constexpr (sizeof(Real) == 4) {
        if (signal.format == Format::Int16) {
            use(static_cast<const int16_t*>(signal.samples),
                [](int16_t part) { return static_cast<float>(part) / 32768; });
            return;
        }
        if (signal.format != Format::Real) {
            const int flip = signal.format == Format::Int8 ? 128 : 0;
            use(static_cast<const uint8_t*>(signal.samples),
                [flip](uint8_t part) { return static_cast<float>(part ^ flip) / 128 - 1; });
            return;
        }
    }
    use(static_cast<const Real*>(signal.samples), [](Real part) { return part; });
}

template <typename Real>
GPUSHIP_KERNEL_CODE Real part_at(const Signal& signal, int channel, int64_t time, int part) {
    Real value = 0;
    if (time >= signal.origin && time < signal.origin + signal.length) {
        with_format<Real>(signal, [&](const auto* parts, const auto& convert) {
            value = convert(parts[channel * signal.channel_stride +
                                  (time - signal.origin) * signal.stride + part]);
        });
    } else if (time < 0 && time >= -signal.history_length && signal.history != nullptr) {
        value = static_cast<const Real*>(
            signal.history)[((channel + int64_t{1}) * signal.history_length + time) * signal.parts +
                            part];
    }
    return value;
}

// Evenly spaced complex values from one channel. Value i is the sample at `first + i * step`. If
// that is real, the imaginary part is the sample `lag` later, or zero if `lag` is. Samples from
// `first + reach` on are not read, and count as zero.
struct Stretch {
    int channel;
    int64_t first;
    int step;
    int lag;
    int reach;
};

inline constexpr int32_t endless = INT32_MAX;

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> value_at(const Signal& signal, const Stretch& stretch,
                                           int index) {
    Real parts[2] = {0, 0};
    GPUSHIP_UNROLL
    for (int part = 0; part < 2; ++part) {
        const int offset = index * stretch.step + part * stretch.lag;
        if (offset < stretch.reach && (part < signal.parts || stretch.lag != 0)) {
            parts[part] = part_at<Real>(signal, stretch.channel, stretch.first + offset,
                                        signal.parts == 2 ? part : 0);
        }
    }
    return {parts[0], parts[1]};
}

// Reads the first Count values with all their loads under way at once. That needs the whole stretch
// to be in `samples`; if it is not, this returns false. Only if Bounded does it heed the reach.
template <int Count, bool Bounded, typename Real>
GPUSHIP_KERNEL_CODE bool read_at_once(const Signal& signal, const Stretch& stretch,
                                      Complex<Real>* values) {
    const int64_t start = stretch.first - signal.origin;
    const int extent = least((Count - 1) * stretch.step + stretch.lag + 1, stretch.reach);
    if (start < 0 || start + extent > signal.length) {
        return false;
    }
    with_format<Real>(signal, [&](const auto* parts, const auto& convert) {
        const auto* re = parts + stretch.channel * signal.channel_stride + start * signal.stride;
        const auto* im = re + (signal.parts == 2 ? 1 : stretch.lag * signal.stride);
        const int64_t step = stretch.step * signal.stride;
        GPUSHIP_UNROLL
        for (int index = 0; index < Count; ++index) {
            const int offset = index * stretch.step;
            values[index].re = !Bounded || offset < stretch.reach ? convert(re[index * step]) : 0;
            values[index].im =
                !Bounded || offset < stretch.reach - stretch.lag ? convert(im[index * step]) : 0;
        }
    });
    if (signal.parts == 1 && stretch.lag == 0) {
        GPUSHIP_UNROLL
        for (int index = 0; index < Count; ++index) {
            values[index].im = 0;
        }
    }
    return true;
}

// Fills the registers of a PowerOfTwo. At the signal's edges it goes through the thread's own slots,
// since a loop that is not unrolled cannot index registers.
template <typename Core, bool Bounded, typename Block, typename Stages>
GPUSHIP_KERNEL_CODE void load_stretch(Block& block, const Stages& stages, const Signal& signal,
                                      const Stretch& stretch, typename Core::Registers& own) {
    if (!read_at_once<Core::held, Bounded>(signal, stretch, own.values)) {
        GPUSHIP_UNROLL_BY(1)
        for (int index = 0; index < Core::held; ++index) {
            block.put(Core::own_slot(stages, own.seat, index),
                      value_at<typename Core::Real>(signal, stretch, index));
        }
        Core::get_all(block, stages, own);
    }
}

}  // namespace gpuship::kernels
