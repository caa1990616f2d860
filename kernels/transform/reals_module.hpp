#pragma once

#include "kernels/transform/real.hpp"

// clang-format off
#define GPUSHIP_MODULE_reals(EACH, BLOCK)                                       \
    BLOCK(real_forward_f32, RealForward<PowerOfTwo<float>>)                     \
    BLOCK(real_forward_f64, RealForward<PowerOfTwo<double>>)                    \
    BLOCK(real_inverse_f32, RealInverse<PowerOfTwo<float>>)                     \
    BLOCK(real_inverse_f64, RealInverse<PowerOfTwo<double>>)
// clang-format on
