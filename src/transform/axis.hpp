// Complex transforms along one axis, of any length.
#pragma once

#include "transform/launch_list.hpp"

namespace gpuship::transform {

// Adds launches that transform `source` into `target`, which may be the same array.
void add_axis(LaunchList& list, const Array& source, const Array& target, size_t axis);

// The kernels that take kernels::RowArguments.
struct RowKernel {
    std::string_view stem;
    BlockProof& prove;
};
inline constexpr RowKernel real_forward_rows{"real_forward", prove_real_forward};
inline constexpr RowKernel real_inverse_rows{"real_inverse", prove_real_inverse};

// Adds one of them, if it serves these arrays of complex elements. `length` counts the pairs of
// samples.
bool add_rows(LaunchList& list, const RowKernel& kind, const Array& source, const Array& target,
              int64_t length);

}  // namespace gpuship::transform
