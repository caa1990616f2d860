// NumPy's transforms on kernels that are written for them.
#pragma once

#include "transform/launch_list.hpp"

namespace gpuship::transform {

struct Arrays {
    Array input;
    Array spectrum;  // that a real inverse may write, before its last axis
    Array output;
};

// The model's choice is candidate 0, and these follow it.
inline constexpr size_t candidate_count = 8;

void add_generated(LaunchList& list, const Spec& spec, const Arrays& arrays, size_t candidate);

}  // namespace gpuship::transform
