#pragma once

#include "kernels/transform/pass.hpp"

// clang-format off
#define GPUSHIP_MODULE_convolutions(EACH, BLOCK)                                \
    BLOCK(convolve_f32,  Convolve<PowerOfTwo<float>>)                           \
    BLOCK(convolve_f64,  Convolve<PowerOfTwo<double>>)
// clang-format on
