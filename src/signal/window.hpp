// The windows of gpuship/spectrum.h.
#pragma once

#include <vector>

#include "signal/spectrum_spec.hpp"

namespace gpuship::signal {

// What each sample of a frame is multiplied by: the window, times the square root of the scaling.
// `custom` is the caller's window, checked, if the spec has one.
std::vector<double> scaled_window(const SpectrumSpec& spec, const runtime::View& custom);

}  // namespace gpuship::signal
