#pragma once

#include "kernels/filter/steps.hpp"

// clang-format off
#define GPUSHIP_MODULE_filter_steps(EACH, BLOCK)                                \
    BLOCK(multiply_f32,  Sweep<Multiply<float>>)                                \
    BLOCK(multiply_f64,  Sweep<Multiply<double>>)                               \
    BLOCK(combine_f32,   Sweep<Combine<float>>)                                 \
    BLOCK(combine_f64,   Sweep<Combine<double>>)                                \
    BLOCK(keep_f32,      Sweep<Keep<float, float>>)                             \
    BLOCK(keep_f64,      Sweep<Keep<double, double>>)                           \
    BLOCK(keep_c64,      Sweep<Keep<float, Complex64>>)                         \
    BLOCK(keep_c128,     Sweep<Keep<double, Complex128>>)
// clang-format on
