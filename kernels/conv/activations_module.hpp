#pragma once

#include "kernels/conv/activation.hpp"

// clang-format off
#define GPUSHIP_MODULE_activations(EACH, BLOCK)                                 \
    EACH(activate_f32, ActivateArguments, activate<float>)                      \
    EACH(activate_f64, ActivateArguments, activate<double>)
// clang-format on
