// Real transforms of rows whose half length, M, is a power of two. To tangle or untangle, all the
// threads of a block take its pairs of bins in order, whatever their line, so short rows are moved
// in long runs too.
#pragma once

#include "kernels/transform/power_of_two.hpp"
#include "kernels/transform/tangling.hpp"

namespace gpuship::kernels {

struct RowArguments {
    const void* source = nullptr;
    void* target = nullptr;
    int64_t source_distance = 0;  // between rows, in complex elements
    int64_t target_distance = 0;
    Stages stages;
    const void* roots = nullptr;  // exp(-pi i k / M)
    double scale = 1;
    int32_t rows = 0;
};

template <typename Core, typename Block>
GPUSHIP_KERNEL_CODE void load_rows(Block& block, const RowArguments& arguments) {
    const Stages& stages = arguments.stages;
    block.each([&](int thread, typename Core::Registers& own) {
        own.seat = own.later_seat = seat_of(thread, stages.seating);
        const int row = least(line_at(block, stages, own.seat), arguments.rows - 1);
        const auto* source = static_cast<const Complex<typename Core::Real>*>(arguments.source) +
                             row * arguments.source_distance + own.seat.line_thread;
        GPUSHIP_UNROLL
        for (int index = 0; index < Core::held; ++index) {
            own.values[index] = source[index * Core::line_threads(stages)];
        }
    });
}

// It conjugates, which ends an inverse transform.
template <typename Core, typename Block>
GPUSHIP_KERNEL_CODE void store_rows(Block& block, const RowArguments& arguments) {
    const Stages& stages = arguments.stages;
    const auto scale = static_cast<typename Core::Real>(arguments.scale);
    block.each([&](int, typename Core::Registers& own) {
        const int row = line_at(block, stages, own.seat);
        if (row < arguments.rows) {
            auto* target = static_cast<Complex<typename Core::Real>*>(arguments.target) +
                           row * arguments.target_distance + own.seat.line_thread;
            GPUSHIP_UNROLL
            for (int index = 0; index < Core::held; ++index) {
                target[index * Core::line_threads(stages)] =
                    by_parts(own.values[index], {scale, -scale});
            }
        }
    });
}

// Calls use(line, k) for this thread's share of the block's pairs, k being below M / 2.
template <typename Core, int Unroll, typename Block, typename Use>
GPUSHIP_KERNEL_CODE void for_each_pair(const Block& block, const Stages& stages, int thread,
                                       const Use& use) {
    const int bits = stages.bits - 1;
    GPUSHIP_UNROLL_BY(Unroll)
    for (int index = 0; index < Core::held / 2; ++index) {
        const int pair = thread + index * block.threads();
        use(pair >> bits, pair & ((1 << bits) - 1));
    }
}

// Calls emit(line, bin, twice its value, whether it is DC or Nyquist) for the first `lines` of the
// transforms that the block has published.
template <typename Core, int Unroll, typename Block, typename Emit>
GPUSHIP_KERNEL_CODE void emit_real_bins(Block& block, const Stages& stages, const void* roots,
                                        int lines, int thread, const Emit& emit) {
    using Real = typename Core::Real;
    const int half = 1 << stages.bits;
    for_each_pair<Core, Unroll>(block, stages, thread, [&](int line, int k) {
        const Mirrored<Real> bins =
            untangled<Real>({block.get(Core::slot(stages, line, k)),
                             block.get(Core::slot(stages, line, (half - k) & (half - 1)))},
                            look_up(static_cast<const Complex<Real>*>(roots) + k));
        if (line < lines) {
            emit(line, k, bins.low, k == 0);
            emit(line, half - k, bins.high, k == 0);
        }
    });
    if (thread < lines) {
        emit(thread, half / 2, conj(block.get(Core::slot(stages, thread, half / 2))) * Real{2},
             false);
    }
}

template <typename Core>
struct RealForward : Core {
    using Arguments = RowArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& arguments) {
        const Stages& stages = arguments.stages;
        const int first = line_at(block, stages, {0, 0});
        const int lines = least(arguments.rows - first, stages.seating.lines.value);
        load_rows<Core>(block, arguments);
        Core::transform(block, stages, false);
        Core::publish(block, stages);
        auto* target =
            static_cast<Complex<Real>*>(arguments.target) + first * arguments.target_distance;
        const Real scale = static_cast<Real>(arguments.scale) / 2;
        block.each([&](int thread, Registers&) {
            emit_real_bins<Core, 4>(block, stages, arguments.roots, lines, thread,
                                    [&](int line, int bin, Complex<Real> value, bool) {
                                        target[line * arguments.target_distance + bin] =
                                            value * scale;
                                    });
        });
    }
};

template <typename Core>
struct RealInverse : Core {
    using Arguments = RowArguments;
    using Real = typename Core::Real;
    using Registers = typename Core::Registers;

    template <typename Block>
    static GPUSHIP_KERNEL_CODE void run(Block& block, const Arguments& arguments) {
        const Stages& stages = arguments.stages;
        const int first = line_at(block, stages, {0, 0});
        const int lines = least(arguments.rows - first, stages.seating.lines.value);
        const int half = 1 << stages.bits;
        const auto* source =
            static_cast<const Complex<Real>*>(arguments.source) + first * arguments.source_distance;
        block.each([&](int thread, Registers&) {
            for_each_pair<Core, Core::held / 2>(block, stages, thread, [&](int line, int k) {
                const auto* row = source + least(line, lines - 1) * arguments.source_distance;
                const Mirrored<Real> bins = tangled<Real>(
                    {row[k], row[half - k]},
                    look_up(static_cast<const Complex<Real>*>(arguments.roots) + k), k == 0);
                block.put(Core::slot(stages, line, k), bins.low);
                if (k != 0) {
                    block.put(Core::slot(stages, line, half - k), bins.high);
                }
            });
            if (thread < stages.seating.lines.value) {
                block.put(Core::slot(stages, thread, half / 2),
                          source[least(thread, lines - 1) * arguments.source_distance + half / 2] *
                              Real{2});
            }
        });
        block.sync();
        block.each([&](int thread, Registers& own) {
            own.seat = own.later_seat = seat_of(thread, stages.seating);
            Core::get_all(block, stages, own);
        });
        Core::transform(block, stages, true);
        store_rows<Core>(block, arguments);
    }
};

}  // namespace gpuship::kernels
