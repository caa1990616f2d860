#pragma once

#include "kernels/base/known_answer.hpp"
#include "kernels/base/layout.hpp"

// clang-format off
#define GPUSHIP_MODULE_basics(EACH, BLOCK)                                      \
    EACH(known_answer,        KnownAnswerArguments, known_answer)               \
    EACH(copy_f32,            CopyArguments,        copy<float>)                \
    EACH(copy_f64,            CopyArguments,        copy<double>)               \
    EACH(copy_c64,            CopyArguments,        copy<Complex64>)            \
    EACH(copy_c128,           CopyArguments,        copy<Complex128>)           \
    EACH(copy_hermitian_c64,  CopyArguments,        copy_hermitian<Complex64>)  \
    EACH(copy_hermitian_c128, CopyArguments,        copy_hermitian<Complex128>)
// clang-format on
