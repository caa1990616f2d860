// A pass over lines whose length is a power of two, and circular convolution of such lines. Points
// go straight between global memory and the registers of PowerOfTwo, which is `Core` here.
#pragma once

#include "kernels/transform/power_of_two.hpp"

namespace gpuship::kernels {

template <typename Block>
GPUSHIP_KERNEL_CODE Place place_at(const Block& block, const PassArguments& pass,
                                   const Seat& seat) {
    return place_of(least(line_at(block, pass.stages, seat), pass.lines.count - 1), pass.lines);
}

template <typename Core>
struct Pass : Core {
    using Arguments = PassArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& pass) {
        const Stages& stages = pass.stages;
        block.each([&](int thread, Registers& own) {
            own.seat = seat_of(thread, stages.seating, pass.source_columns != 0);
            own.later_seat = seat_of(thread, stages.seating, pass.target_columns != 0);
            const auto* source = static_cast<const Complex<Real>*>(pass.source) +
                                 place_at(block, pass, own.seat).source +
                                 own.seat.line_thread * pass.lines.source_stride;
            const int64_t step = Core::line_threads(stages) * pass.lines.source_stride;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                own.values[index] = by_parts(source[index * step], pass.entry_factor<Real>());
            }
        });
        if (pass.twisting == Twisting::Before) {
            twist(block, pass);
        }
        Core::transform(block, stages, pass.twisting == Twisting::Before);
        if (pass.twisting == Twisting::After) {
            twist(block, pass);
        }
        block.each([&](int, Registers& own) {
            if (line_at(block, stages, own.seat) < pass.lines.count) {
                auto* target = static_cast<Complex<Real>*>(pass.target) +
                               place_at(block, pass, own.seat).target +
                               own.seat.line_thread * pass.lines.target_stride;
                const int64_t step = Core::line_threads(stages) * pass.lines.target_stride;
                GPUSHIP_UNROLL
                for (int index = 0; index < Core::held; ++index) {
                    target[index * step] = by_parts(own.values[index], pass.exit_factor<Real>());
                }
            }
        });
    }

private:
    // A point's factor is one for its thread times one for its index. The threads of a line look
    // the latter up between them, and share them in the slots that they read last.
    template <typename Block>
    static GPUSHIP_KERNEL_CODE void twist(Block& block, const Arguments& pass) {
        const Stages& stages = pass.stages;
        const int line_threads = Core::line_threads(stages);
        block.each([&](int, Registers& own) {
            const int twist = place_at(block, pass, own.seat).twist;
            GPUSHIP_UNROLL_BY(1)
            for (int index = own.seat.line_thread; index < Core::held; index += line_threads) {
                block.put(Core::slot(stages, own.seat.line, index),
                          root_at<Real>(pass.roots, twist, index * line_threads));
            }
        });
        block.sync();
        block.each([&](int, Registers& own) {
            const Complex<Real> of_lane = root_at<Real>(
                pass.roots, place_at(block, pass, own.seat).twist, own.seat.line_thread);
            own.values[0] = own.values[0] * of_lane;
            GPUSHIP_UNROLL
            for (int index = 1; index < Core::held; ++index) {
                own.values[index] = own.values[index] *
                                    (of_lane * block.get(Core::slot(stages, own.seat.line, index)));
            }
        });
    }
};

// Replaces what the threads hold by the conjugate of its circular convolution. `response_of(own)`
// gives the spectrum to multiply by, which is already divided by the length.
template <typename Core, typename Block, typename ResponseOf>
GPUSHIP_KERNEL_CODE void convolve_held(Block& block, const Stages& stages,
                                       const ResponseOf& response_of) {
    GPUSHIP_UNROLL_BY(1)
    for (int round = 0; round < 2; ++round) {
        Core::transform(block, stages, true);
        if (round == 0) {
            block.each([&](int, typename Core::Registers& own) {
                const auto* response = response_of(own) + own.seat.line_thread;
                GPUSHIP_UNROLL
                for (int index = 0; index < Core::held; ++index) {
                    own.values[index] = conj(
                        own.values[index] * look_up(response + index * Core::line_threads(stages)));
                }
            });
        }
    }
}

struct ConvolveArguments {
    PassArguments pass;
    const void* responses = nullptr;  // a line's twist counts them
    // With a chirp this is Bluestein's transform of lines of `length` points: they are multiplied
    // by it before and after, and padded with zeros between.
    const void* chirp = nullptr;
    int32_t length = 0;
};

template <typename Core>
struct Convolve : Core {
    using Arguments = ConvolveArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& arguments) {
        const PassArguments& pass = arguments.pass;
        const Stages& stages = pass.stages;
        const int line_threads = Core::line_threads(stages);
        block.each([&](int thread, Registers& own) {
            own.seat = own.later_seat = seat_of(thread, stages.seating, pass.source_columns != 0);
            const auto* source = static_cast<const Complex<Real>*>(pass.source) +
                                 place_at(block, pass, own.seat).source +
                                 own.seat.line_thread * pass.lines.source_stride;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                own.values[index] = index * line_threads < arguments.length - own.seat.line_thread
                                        ? source[index * (line_threads * pass.lines.source_stride)]
                                        : Complex<Real>{};
            }
            apply_chirp(arguments, pass.entry_factor<Real>(), own);
        });
        convolve_held<Core>(block, stages, [&](const Registers& own) {
            return static_cast<const Complex<Real>*>(arguments.responses) +
                   (int64_t{place_at(block, pass, own.seat).twist} << stages.bits);
        });
        block.each([&](int, Registers& own) {
            apply_chirp(arguments, {1, -1}, own);
            const int remaining = line_at(block, stages, own.seat) < pass.lines.count
                                      ? arguments.length - own.seat.line_thread
                                      : 0;
            auto* target = static_cast<Complex<Real>*>(pass.target) +
                           place_at(block, pass, own.seat).target +
                           own.seat.line_thread * pass.lines.target_stride;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                if (index * line_threads < remaining) {
                    target[index * (line_threads * pass.lines.target_stride)] =
                        by_parts(own.values[index], pass.exit_factor<Real>());
                }
            }
        });
    }

private:
    // A chirp fills at most half of the line, and its table is padded to that.
    static GPUSHIP_KERNEL_CODE void apply_chirp(const Arguments& arguments, Complex<Real> signs,
                                                Registers& own) {
        GPUSHIP_UNROLL
        for (Complex<Real>& value : own.values) {
            value = by_parts(value, signs);
        }
        if (arguments.chirp != nullptr) {
            const auto* chirp =
                static_cast<const Complex<Real>*>(arguments.chirp) + own.seat.line_thread;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held / 2; ++index) {
                own.values[index] =
                    own.values[index] *
                    look_up(chirp + index * Core::line_threads(arguments.pass.stages));
            }
        }
    }
};

}  // namespace gpuship::kernels
