#pragma once

#include "kernels/stream/segments.hpp"

// clang-format off
#define GPUSHIP_MODULE_cuts(EACH, BLOCK)                                        \
    BLOCK(cut_f32,       Cut<float>)                                            \
    BLOCK(cut_f64,       Cut<double>)
// clang-format on
