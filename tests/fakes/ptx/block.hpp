// A block's threads go in lockstep, so that each instruction is one tight loop.
#pragma once

#include <algorithm>
#include <cstring>

#include "fakes/ptx/program.hpp"
#include "fakes/shared_watch.hpp"

namespace fakes::ptx {

struct Range {
    size_t begin = 0;
    size_t end = 0;

    bool operator==(const Range&) const = default;
};

struct Block {
    Block(const Program& program, const Launch& launch, const char* given)
        : threads(static_cast<size_t>(launch.threads)),
          // The padding keeps the columns from competing for the same sets of the cache.
          column_bytes((threads + 7) / 8 * 64 + 64),
          registers(program.columns * column_bytes),
          parameters(given),
          shared(launch.shared_bytes),
          watch(launch.shared_bytes / 4),
          resumes_at(threads) {}

    template <typename T>
    T* column(size_t index) {
        return reinterpret_cast<T*>(registers.data() + index * column_bytes);
    }

    template <typename T>
    const T* source(const Operand& operand) {
        T* const values = column<T>(operand.column);
        if (operand.is_immediate()) {
            T value{};
            std::memcpy(&value, &operand.bits, sizeof value);
            std::fill_n(values, threads, value);
        }
        return values;
    }

    template <typename Step>
    void each(const Step& step) const {
        for (const Range range : *active) {
            for (size_t thread = range.begin; thread < range.end; ++thread) {
                step(thread);
            }
        }
    }

    [[nodiscard]] bool all_are_active() const { return active->front() == Range{0, threads}; }

    size_t threads;
    size_t column_bytes;
    std::vector<char> registers;
    const char* parameters;
    std::vector<char> shared;
    SharedWatch watch;
    Range last_allocation;

    // Branches only go forward, so a thread that takes one just waits for the others.
    std::vector<size_t> resumes_at;
    size_t next_regrouping = 0;
    std::vector<Range> running;
    std::vector<Range> guarded;
    const std::vector<Range>* active = &running;
};

}  // namespace fakes::ptx
