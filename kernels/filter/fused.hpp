// A FIR filter by transforms, in one launch that reads the signal once and writes the result once.
#pragma once

#include "kernels/filter/job.hpp"
#include "kernels/transform/pass.hpp"

namespace gpuship::kernels {

struct FusedFilterArguments {
    FilterJob job;
    Stages stages;
    int32_t lines = 0;
    int32_t hop = 0;
    int32_t paired = 0;   // whether samples and taps are both real
    int32_t columns = 0;  // whether neighbouring threads take neighbouring lines
};

// Overlap-save. A line is one segment of one channel, which stays in the registers of PowerOfTwo
// from its load to its store. Real taps treat the two parts of a value alike, so a line of a real
// signal carries two segments: one as its real parts and the next as its imaginary parts.
template <typename Core>
struct FusedFilter : Core {
    using Arguments = FusedFilterArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& arguments) {
        const FilterJob& job = arguments.job;
        const Stages& stages = arguments.stages;
        if (block.index() >= job.working_blocks) {
            save_history<Real>(block, job);
            return;
        }
        block.each([&](int thread, Registers& own) {
            own.seat = own.later_seat = seat_of(thread, stages.seating, arguments.columns != 0);
            const Segment segment = segment_of(block, arguments, own.seat);
            const Stretch stretch{segment.channel, job.begin + segment.first,
                                  Core::line_threads(stages), arguments.paired * arguments.hop,
                                  endless};
            if (!read_plain<Core::held>(job.signal, stretch, own.values)) {
                load_stretch<Core>(block, stages, job.signal, stretch, own);
            }
        });
        convolve_held<Core>(block, stages, [&](const Registers& own) {
            return static_cast<const Complex<Real>*>(job.responses) +
                   segment_of(block, arguments, own.seat).channel * job.response_stride;
        });
        block.each([&](int, Registers& own) {
            if (line_at(block, stages, own.seat) < arguments.lines) {
                store(block, arguments, own);
            }
        });
    }

private:
    struct Segment {
        int channel;
        int first;  // the frame of the thread's first value, from the tile's start
    };

    static GPUSHIP_KERNEL_CODE int overlap(const Arguments& arguments) {
        return (1 << arguments.stages.bits) - arguments.hop;
    }

    template <typename Block>
    static GPUSHIP_KERNEL_CODE Segment segment_of(const Block& block, const Arguments& arguments,
                                                  const Seat& seat) {
        int row = least(line_at(block, arguments.stages, seat), arguments.lines - 1);
        const int channel = take(row, arguments.job.channels);
        return {channel,
                (row << arguments.paired) * arguments.hop - overlap(arguments) + seat.line_thread};
    }

    // The first `overlap` values of a line have wrapped around, and are dropped.
    template <typename Block>
    static GPUSHIP_KERNEL_CODE void store(Block& block, const Arguments& arguments,
                                          const Registers& own) {
        const Kept& kept = arguments.job.kept;
        const Segment segment = segment_of(block, arguments, own.seat);
        const int line_threads = Core::line_threads(arguments.stages);
        const int wrapped = overlap(arguments) - own.seat.line_thread;
        const int room = kept.count - segment.first;
        const int64_t start = segment.channel * kept.channel_stride;
        auto* const reals = static_cast<Real*>(kept.target);
        auto* const complexes = static_cast<Complex<Real>*>(kept.target);
        if (kept.decimation.value != 1) {
            // Through the thread's own slots, since a loop that is not unrolled cannot index
            // registers.
            Core::put_all(block, arguments.stages, own);
            GPUSHIP_UNROLL_BY(1)
            for (int turn = 0; turn < Core::held << arguments.paired; ++turn) {
                const int index = turn >> arguments.paired;
                const int part = turn & arguments.paired;
                int frame =
                    segment.first + index * line_threads + part * arguments.hop - kept.phase;
                if (index * line_threads >= wrapped && frame >= 0 &&
                    take(frame, kept.decimation) == 0 && frame < kept.count) {
                    const Complex<Real> value =
                        conj(block.get(Core::own_slot(arguments.stages, own.seat, index)));
                    if (arguments.paired != 0) {
                        reals[start + frame * kept.stride] = part == 0 ? value.re : value.im;
                    } else {
                        complexes[start + frame * kept.stride] = value;
                    }
                }
            }
            return;
        }
        const int64_t first = start + segment.first * kept.stride;
        const int64_t step = line_threads * kept.stride;
        if (arguments.paired != 0) {
            const int64_t second = first + arguments.hop * kept.stride;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                if (index * line_threads >= wrapped && index * line_threads < room) {
                    reals[first + index * step] = own.values[index].re;
                }
                if (index * line_threads >= wrapped &&
                    index * line_threads < room - arguments.hop) {
                    reals[second + index * step] = -own.values[index].im;
                }
            }
        } else {
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                if (index * line_threads >= wrapped && index * line_threads < room) {
                    complexes[first + index * step] = conj(own.values[index]);
                }
            }
        }
    }
};

}  // namespace gpuship::kernels
