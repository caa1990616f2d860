#pragma once

#include "kernels/filter/direct.hpp"
#include "kernels/filter/fused.hpp"

// clang-format off
#define GPUSHIP_MODULE_filters(EACH, BLOCK)                                     \
    BLOCK(filter_f32,    FusedFilter<PowerOfTwo<float>>)                        \
    BLOCK(filter_f64,    FusedFilter<PowerOfTwo<double>>)                       \
    BLOCK(direct_f32_f32,   DirectFilter<float, float, float>)                  \
    BLOCK(direct_c64_f32,   DirectFilter<float, Complex64, float>)              \
    BLOCK(direct_c64_c64,   DirectFilter<float, Complex64, Complex64>)          \
    BLOCK(direct_f64_f64,   DirectFilter<double, double, double>)               \
    BLOCK(direct_c128_f64,  DirectFilter<double, Complex128, double>)
// clang-format on
