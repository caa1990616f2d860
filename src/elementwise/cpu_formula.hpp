// Runs a formula on the CPU, a block of elements at a time. Each step is one vector loop over
// columns that stay in the first cache.
#pragma once

#include "cpu/buffer.hpp"
#include "cpu/loops.hpp"
#include "elementwise/job.hpp"

namespace gpuship::elementwise {

inline constexpr int64_t block_elements = 512;

// A block is a box, whose elements are in columns in the order of `axes`. Calls
// use(the elements before it, its place, its length) for each run along the first of them.
template <typename Use>
void for_each_run(const Box& block, const Axes& axes, const Use& use) {
    const int64_t length = axes.empty() ? 1 : block.extents[axes[0]];
    PerAxis place = block.first;
    for (int64_t done = 0;; done += length) {
        use(done, place, length);
        size_t turn = 1;
        for (; turn < axes.size(); ++turn) {
            const size_t axis = axes[turn];
            if (++place[axis] < block.first[axis] + block.extents[axis]) {
                break;
            }
            place[axis] = block.first[axis];
        }
        if (turn >= axes.size()) {
            return;
        }
    }
}

// The same axes, with the second first if runs along the first would be short.
Axes with_long_runs(Axes axes, const PerAxis& block);

// Between an array and the columns of its parts.
void move_block(cpu::Move move, const Tracks::Track& track, formula::DataType type,
                const Box& block, const Axes& axes, std::byte* re, std::byte* im);

// Smaller arrays are likely to be in the cache.
inline bool is_worth_prefetching(const Call& call) { return count_of(call.box.extents) > 1 << 18; }

// For the next block. A processor does not foresee such short bursts on several arrays in turn.
void prefetch_block(const Job& job, OperandSet operands, const Tracks& tracks, const Box& block,
                    const Axes& axes);

class CpuFormula {
public:
    CpuFormula(const formula::Formula& formula, int threads);

    [[nodiscard]] int64_t bytes() const { return columns_.bytes(); }

    // Each thread has its own columns. Those of an operand that the formula reads must be filled
    // for each run.
    [[nodiscard]] std::byte* input(int64_t thread, size_t operand, size_t part) const;
    [[nodiscard]] std::byte* result(int64_t thread, size_t index) const;
    void run(int64_t thread, int64_t count) const;

    // Fills them from a call's arrays, and runs.
    void compute(int64_t thread, const Job& job, const Tracks& tracks, const Box& block,
                 const Axes& axes) const;

private:
    struct Step {
        cpu::Step loop;
        int64_t result;
        std::array<int64_t, 3> inputs;
    };

    [[nodiscard]] std::byte* column(int64_t thread, int64_t number) const;

    std::vector<Step> steps_;
    std::array<std::array<int64_t, 4>, formula::most_operands + 1> inputs_{};  // as Leaves
    std::vector<int64_t> results_;
    int64_t column_count_ = 0;
    cpu::Buffer<std::byte> columns_;
};

}  // namespace gpuship::elementwise
