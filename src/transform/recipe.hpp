// How a transform is split into generated passes. These are pure functions.
//
// A long line of N = N1 * N2 * ... points is an array with those sides. Each pass transforms one of
// its axes, after twiddles that depend on the bins of the axes before it.
#pragma once

#include "transform/fit.hpp"
#include "transform/pass_shape.hpp"

namespace gpuship::transform {

// A whole transform, as if it were one pass, and where its lines may lie between passes.
struct Whole {
    PassShape shape;
    // The steps in that middle array, for lines of `length` there: one for each axis of the shape,
    // and then the one along a line.
    std::function<std::vector<int64_t>(int64_t length)> middle_steps;
};

struct Recipe {
    std::vector<PassShape> passes;  // all but the ends are in the middle array
    std::vector<int64_t> lengths;   // N1, N2 and so on
    int64_t middle_length = 0;
    bool is_chirped = false;  // Bluestein's method, with a convolution of the middle's length
    double seconds = 0;       // by the model
    std::vector<codegen::Schedule> schedules{};  // that it was judged by

    // A pass's best schedule, or the one that is `rank` places behind it.
    [[nodiscard]] codegen::Schedule schedule_of(size_t pass, const codegen::Card& card,
                                                size_t rank) const;
};

// The quickest first, and at least one unless the lines have rows.
std::vector<Recipe> rank_recipes(const Whole& whole, const codegen::Card& card);

// The quickest circular convolution in several passes, whose length is one of `lengths`, which
// have no prime factor above 7. Its responses come from an Analyser of the recipe's lengths.
std::vector<Recipe> rank_convolutions(const Whole& whole, std::span<const int64_t> lengths,
                                      const codegen::Card& card);

// The pass's best schedule, or the one that is `rank` places behind it.
codegen::Schedule schedule_for(const PassShape& shape, const codegen::Card& card, size_t rank = 0);

}  // namespace gpuship::transform
