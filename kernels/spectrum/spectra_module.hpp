#pragma once

#include "kernels/spectrum/average.hpp"
#include "kernels/spectrum/fused.hpp"
#include "kernels/spectrum/steps.hpp"

// clang-format off
#define GPUSHIP_MODULE_spectra(EACH, BLOCK)                                     \
    BLOCK(spectrum_f32,  FusedSpectrum<PowerOfTwo<float>>)                      \
    BLOCK(measure_f32,   Sweep<MeasureBins<float>>)                             \
    BLOCK(measure_f64,   Sweep<MeasureBins<double>>)                            \
    BLOCK(average_f32,   Average<float>)                                        \
    BLOCK(average_f64,   Average<double>)
// clang-format on
