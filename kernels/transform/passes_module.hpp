#pragma once

#include "kernels/transform/pass.hpp"

// clang-format off
#define GPUSHIP_MODULE_passes(EACH, BLOCK)                                      \
    BLOCK(pass_f32,      Pass<PowerOfTwo<float>>)                               \
    BLOCK(pass_f64,      Pass<PowerOfTwo<double>>)
// clang-format on
