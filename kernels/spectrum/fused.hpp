// Spectra of a signal's frames in one kernel, where the length is a short power of two.
#pragma once

#include "kernels/spectrum/measure.hpp"
#include "kernels/stream/signal.hpp"
#include "kernels/transform/real.hpp"

namespace gpuship::kernels {

struct FusedSpectrumArguments {
    Signal signal;
    Spectra spectra;
    Stages stages;
    const void* roots = nullptr;   // as in RowArguments
    const void* window = nullptr;  // a factor for each part of each point
    int64_t first = 0;             // the first frame's first sample
    int64_t hop = 0;
    int32_t frame_length = 0;
    int32_t lines = 0;    // of each channel, or of all if they are columns
    Divisor channels;     // neighbouring blocks take neighbouring channels,
    int32_t columns = 0;  // or else neighbouring lines and threads do
};

// A line is one frame, and the spectra of a block's lines are `row_stride` apart. A frame goes from
// its samples to its bins in the registers of PowerOfTwo; a real one as in
// kernels/transform/real.hpp.
template <typename Core>
struct FusedSpectrum : Core {
    using Arguments = FusedSpectrumArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& arguments) {
        const Stages& stages = arguments.stages;
        const Spectra& spectra = arguments.spectra;
        int group = block.index();
        const bool columns = arguments.columns != 0;
        const int channel = columns ? 0 : take(group, arguments.channels);
        const int first = group * stages.seating.lines.value;
        const int lines = least(arguments.lines - first, stages.seating.lines.value);
        const int is_real = 2 - arguments.signal.parts;
        const int line_threads = Core::line_threads(stages);
        block.each([&](int thread, Registers& own) {
            own.seat = seat_of(thread, stages.seating, columns);
            own.later_seat = seat_of(thread, stages.seating);
            const int offset = own.seat.line_thread << is_real;
            int frame = first + least(own.seat.line, lines - 1);
            const int own_channel = columns ? take(frame, arguments.channels) : channel;
            const Stretch stretch{own_channel, arguments.first + frame * arguments.hop + offset,
                                  line_threads << is_real, is_real,
                                  arguments.frame_length - offset};
            if (!read_packed<Core::held>(arguments.signal, stretch, line_threads, own.values) &&
                !read_spaced<Core::held>(arguments.signal, stretch, own.values)) {
                load_stretch<Core>(block, stages, arguments.signal, stretch, own);
            }
            const auto* window =
                static_cast<const Complex<Real>*>(arguments.window) + own.seat.line_thread;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                own.values[index] =
                    by_parts(own.values[index], look_up(window + index * line_threads));
            }
        });
        Core::transform(block, stages, true);
        Core::publish(block, stages);
        const int64_t start = channel * spectra.channel_stride + first * spectra.row_stride;
        block.each([&](int thread, Registers&) {
            if (is_real != 0) {
                with_writer<Real>(spectra, start, 2, [&](const auto& write) {
                    emit_real_bins<Core, 1>(
                        block, stages, arguments.roots, lines, thread,
                        [&](int line, int bin, Complex<Real> value, bool is_alone) {
                            write(line * spectra.row_stride + bin, value, is_alone);
                        });
                });
            } else {
                with_writer<Real>(spectra, start, 1, [&](const auto& write) {
                    const int bits = stages.bits;
                    GPUSHIP_UNROLL_BY(1)
                    for (int point = thread; point < lines << bits; point += block.threads()) {
                        const int bin = point & ((1 << bits) - 1);
                        write((point >> bits) * spectra.row_stride + (bin ^ spectra.shift),
                              block.get(Core::slot(stages, point >> bits, bin)), true);
                    }
                });
            }
        });
    }
};

}  // namespace gpuship::kernels
