// Stockham's transform of a power of two, in registers.
//
// A line of N points has N / held threads. Before and after, `values[i]` of thread j is point
// j + i * line_threads. Every stage but the last is one butterfly of all that a thread holds.
// Between stages the points change hands through shared memory, which has a gap after every `held`
// of them so that neither the scattered writes nor the reads meet in a bank.
#pragma once

#include "kernels/transform/butterflies.hpp"
#include "kernels/transform/lines.hpp"

namespace gpuship::kernels {

// A kernel serves every length from twice what a thread holds to what all of a block's do.
template <typename RealType>
struct PowerOfTwo {
    using Real = RealType;
    using Shared = Complex<Real>;
    static constexpr int held_bits = 4;
    static constexpr int held = 1 << held_bits;
    static constexpr int most_threads = sizeof(Real) == 4 ? 1024 : 512;
    static constexpr int least_blocks = 1;

    struct Registers {
        Complex<Real> values[unsigned{held}];
        Seat seat;
        Seat later_seat;  // from the first exchange on
    };

    static GPUSHIP_KERNEL_CODE int line_threads(const Stages& stages) {
        return 1 << (stages.bits - held_bits);
    }

    // Where a point of a line lies in shared memory.
    static GPUSHIP_KERNEL_CODE int slot(const Stages& stages, int line, int point) {
        return line * stages.seating.pitch + point + (point >> held_bits);
    }
    // The same for `values[index]`, as a sum whose second term is the same for every thread.
    static GPUSHIP_KERNEL_CODE int own_slot(const Stages& stages, const Seat& seat, int index) {
        return slot(stages, seat.line, seat.line_thread) +
               slot(stages, 0, index * line_threads(stages));
    }

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void put_all(Block& block, const Stages& stages,
                                            const Registers& own) {
        GPUSHIP_UNROLL
        for (int index = 0; index < held; ++index) {
            block.put(own_slot(stages, own.seat, index), own.values[index]);
        }
    }

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void get_all(Block& block, const Stages& stages, Registers& own) {
        GPUSHIP_UNROLL
        for (int index = 0; index < held; ++index) {
            own.values[index] = block.get(own_slot(stages, own.seat, index));
        }
    }

    // Leaves every point in its slot, for any thread to read.
    template <typename Block>
    static GPUSHIP_KERNEL_CODE void publish(Block& block, const Stages& stages) {
        // A thread's slots are those that it read last, so no other can still need them.
        block.each([&](int, Registers& own) { put_all(block, stages, own); });
        block.sync();
    }

    // `shared_in_use` says that some thread may still be reading shared memory.
    template <typename Block>
    static GPUSHIP_KERNEL_CODE void transform(Block& block, const Stages& stages,
                                              bool shared_in_use) {
        const auto* twiddles = static_cast<const Complex<Real>*>(stages.twiddles);
        const int whole_stages = stages.bits / held_bits;
        GPUSHIP_UNROLL_BY(1)
        for (int stage = 0; stage < whole_stages; ++stage) {
            const int span = 1 << (stage * held_bits);
            block.each([&](int, Registers& own) {
                if (stage != 0) {
                    for_each_power<held>(twiddles + (own.seat.line_thread & (span - 1)), span,
                                         [&](int power, Complex<Real> twiddle) {
                                             own.values[power] = own.values[power] * twiddle;
                                         });
                }
                butterfly<held>(own.values);
            });
            twiddles += stage != 0 ? stored_powers(held) * span : 0;
            if (span != line_threads(stages)) {
                exchange(block, stages, span, shared_in_use || stage != 0);
            }
        }
        block.each([&](int, Registers& own) { last_stage<1>(stages, twiddles, own); });
    }

private:
    template <typename Block>
    static GPUSHIP_KERNEL_CODE void exchange(Block& block, const Stages& stages, int span,
                                             bool shared_in_use) {
        if (shared_in_use) {
            block.sync();
        }
        block.each([&](int, Registers& own) {
            const int within = own.seat.line_thread & (span - 1);
            const int first =
                slot(stages, own.seat.line, (own.seat.line_thread - within) * held + within);
            GPUSHIP_UNROLL
            for (int index = 0; index < held; ++index) {
                block.put(first + index * slot(stages, 0, span), own.values[index]);
            }
            own.seat = own.later_seat;
        });
        block.sync();
        block.each([&](int, Registers& own) { get_all(block, stages, own); });
    }

    // What is left of the length, if anything, is a smaller radix, of which a thread holds several
    // butterflies. Their twiddles differ by constant factors.
    template <int RadixBits>
    static GPUSHIP_KERNEL_CODE void last_stage(const Stages& stages, const Complex<Real>* twiddles,
                                               Registers& own) {
        if constexpr (RadixBits < held_bits) {
            if (stages.bits % held_bits != RadixBits) {
                last_stage<RadixBits + 1>(stages, twiddles, own);
                return;
            }
            constexpr int radix = 1 << RadixBits;
            constexpr int count = held / radix;
            for_each_power<radix>(twiddles + own.seat.line_thread, line_threads(stages),
                                  [&](int power, Complex<Real> twiddle) {
                                      GPUSHIP_UNROLL
                                      for (int which = 0; which < count; ++which) {
                                          Complex<Real>& value = own.values[power * count + which];
                                          value = turned<held>(value * twiddle, power * which);
                                      }
                                  });
            GPUSHIP_UNROLL
            for (int which = 0; which < count; ++which) {
                Complex<Real> group[unsigned{radix}];
                GPUSHIP_UNROLL
                for (int index = 0; index < radix; ++index) {
                    group[index] = own.values[index * count + which];
                }
                butterfly<radix>(group);
                GPUSHIP_UNROLL
                for (int index = 0; index < radix; ++index) {
                    own.values[index * count + which] = group[index];
                }
            }
        }
    }
};

}  // namespace gpuship::kernels
