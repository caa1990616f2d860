#pragma once

#include "kernels/transform/mixed_radix.hpp"

// clang-format off
#define GPUSHIP_MODULE_mixed(EACH, BLOCK)                                       \
    BLOCK(mixed_f32,     MixedRadix<float>)                                     \
    BLOCK(mixed_f64,     MixedRadix<double>)
// clang-format on
