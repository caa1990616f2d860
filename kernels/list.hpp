// Every kernel, as X(name, arguments, function). A name ends in its element types.
#pragma once

#include "kernels/activation.hpp"
#include "kernels/known_answer.hpp"
#include "kernels/layout.hpp"
#include "kernels/overlap_save.hpp"

// clang-format off
#define GPUSHIP_KERNELS(X)                                                      \
    X(known_answer,        KnownAnswerArguments, known_answer)                  \
    X(copy_f32,            CopyArguments,     copy<float>)                      \
    X(copy_f64,            CopyArguments,     copy<double>)                     \
    X(copy_c64,            CopyArguments,     copy<Complex64>)                  \
    X(copy_c128,           CopyArguments,     copy<Complex128>)                 \
    X(copy_hermitian_c64,  CopyArguments,     copy_hermitian<Complex64>)        \
    X(copy_hermitian_c128, CopyArguments,     copy_hermitian<Complex128>)       \
    X(activate_f32,        ActivateArguments, activate<float>)                  \
    X(activate_f64,        ActivateArguments, activate<double>)                 \
    X(segment_f32_f32,     SegmentArguments,  segment<float, float>)            \
    X(segment_f64_f64,     SegmentArguments,  segment<double, double>)          \
    X(segment_f32_c64,     SegmentArguments,  segment<float, Complex64>)        \
    X(segment_f64_c128,    SegmentArguments,  segment<double, Complex128>)      \
    X(segment_c64_c64,     SegmentArguments,  segment<Complex64, Complex64>)    \
    X(segment_c128_c128,   SegmentArguments,  segment<Complex128, Complex128>)  \
    X(multiply_c64,        MultiplyArguments, multiply<Complex64>)              \
    X(multiply_c128,       MultiplyArguments, multiply<Complex128>)             \
    X(keep_f32,            KeepArguments,     keep<float>)                      \
    X(keep_f64,            KeepArguments,     keep<double>)                     \
    X(keep_c64,            KeepArguments,     keep<Complex64>)                  \
    X(keep_c128,           KeepArguments,     keep<Complex128>)
// clang-format on
