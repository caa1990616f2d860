// The butterflies of kernels/transform/butterflies.hpp, for a radix that is known only at run time.
#pragma once

#include "codegen/number.hpp"

namespace gpuship::codegen {

inline constexpr int largest_radix = 64;

// The forward transform of all the points, in place.
void transform_points(Points& points);

bool is_prime(int radix);

// The instructions that this records.
int butterfly_operations(int radix);

}  // namespace gpuship::codegen
