// How a transform of some length fits one block of a card, if it does. These are pure functions.
#pragma once

#include <optional>
#include <vector>

#include "device/kernel.hpp"

namespace gpuship::transform {

// What kernels are fitted to.
struct Limits {
    bool is_double = false;
    int shared_bytes = 0;

    [[nodiscard]] Element complex() const { return {is_double, true}; }
};

struct Fit {
    std::string kernel;
    int64_t length = 1;
    std::vector<int> radices;  // of the stages, in order
    bool is_mixed = false;
    kernels::Seating seating;
    int shared_bytes = 0;
};

// Whether every prime factor has a butterfly.
bool is_smooth(int64_t length);

// For the kernels on kernels::PowerOfTwo that have this `stem`. Lines that are `columns` need
// several to a block, so that whole sectors of memory are moved.
std::optional<Fit> fit_power_of_two(std::string_view stem, int64_t length, bool columns,
                                    const Limits& limits);

// The same with at least this many `lines` to a block. More than one are columns.
std::optional<Fit> fit_lines(std::string_view stem, int64_t length, int64_t lines,
                             const Limits& limits);

// For a general pass: the one for powers of two if it serves, and else the mixed-radix one.
std::optional<Fit> fit_pass(int64_t length, bool columns, const Limits& limits);

// The lengths of passes over columns that make up `length`, at least `least_passes` and as few as
// are quick. None if it has a large prime factor.
std::vector<int64_t> split_length(int64_t length, size_t least_passes, const Limits& limits);

}  // namespace gpuship::transform
