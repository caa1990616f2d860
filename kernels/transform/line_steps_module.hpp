#pragma once

#include "kernels/transform/line_steps.hpp"

// clang-format off
#define GPUSHIP_MODULE_line_steps(EACH, BLOCK)                                  \
    BLOCK(widen_f32,     Sweep<Widen<float>>)                                   \
    BLOCK(widen_f64,     Sweep<Widen<double>>)                                  \
    BLOCK(narrow_f32,    Sweep<Narrow<float>>)                                  \
    BLOCK(narrow_f64,    Sweep<Narrow<double>>)                                 \
    BLOCK(mirror_f32,    Sweep<Mirror<float>>)                                  \
    BLOCK(mirror_f64,    Sweep<Mirror<double>>)                                 \
    BLOCK(tangle_f32,    Sweep<Tangle<float>>)                                  \
    BLOCK(tangle_f64,    Sweep<Tangle<double>>)                                 \
    BLOCK(chirp_f32,     Sweep<Chirp<float>>)                                   \
    BLOCK(chirp_f64,     Sweep<Chirp<double>>)                                  \
    BLOCK(unchirp_f32,   Sweep<Unchirp<float>>)                                 \
    BLOCK(unchirp_f64,   Sweep<Unchirp<double>>)
// clang-format on
