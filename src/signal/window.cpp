#include "signal/window.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

namespace gpuship::signal {
namespace {

using std::numbers::pi;

// Every window is symmetric, and is given here by the distance `x` from its middle, from 0 to 1.

double cosine_sum(double x, std::initializer_list<double> weights) {
    double sum = 0;
    int harmonic = 0;
    for (const double weight : weights) {
        sum += weight * std::cos(pi * x * harmonic++);
    }
    return sum;
}

// The modified Bessel function I0. Its series has no negative term, so it loses nothing.
double bessel(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > sum * 1e-17; ++k) {
        term *= x * x / 4 / k / k;
        sum += term;
    }
    return sum;
}

double shape_at(int32_t window, double parameter, double x) {
    switch (window) {
        case GPU_WINDOW_HANN:
            return cosine_sum(x, {0.5, 0.5});
        case GPU_WINDOW_HAMMING:
            return cosine_sum(x, {0.54, 0.46});
        case GPU_WINDOW_BLACKMAN:
            return cosine_sum(x, {0.42, 0.5, 0.08});
        case GPU_WINDOW_BLACKMAN_HARRIS:
            return cosine_sum(x, {0.35875, 0.48829, 0.14128, 0.01168});
        case GPU_WINDOW_FLAT_TOP:
            return cosine_sum(x, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368});
        case GPU_WINDOW_BARTLETT:
            return 1 - x;
        case GPU_WINDOW_KAISER:
            return bessel(parameter * std::sqrt(1 - x * x)) / bessel(parameter);
        case GPU_WINDOW_TUKEY:
            return x <= 1 - parameter ? 1 : cosine_sum((x - 1 + parameter) / parameter, {0.5, 0.5});
        default:
            return 1;
    }
}

template <typename Real>
double value_at(const runtime::View& values, size_t index) {
    Real value = 0;
    std::memcpy(&value, values.data + index * sizeof value, sizeof value);
    return value;
}

}  // namespace

std::vector<double> scaled_window(const SpectrumSpec& spec, const runtime::View& custom) {
    std::vector<double> window(static_cast<size_t>(spec.frame_length));
    const auto span = static_cast<double>(spec.frame_length - (spec.symmetric_window ? 1 : 0));
    long double sum = 0;
    long double squares = 0;
    for (size_t index = 0; index < window.size(); ++index) {
        if (spec.window == GPU_WINDOW_CUSTOM) {
            window[index] = spec.output_type().is_double ? value_at<double>(custom, index)
                                                         : value_at<float>(custom, index);
        } else {
            window[index] = window.size() == 1
                                ? 1
                                : shape_at(spec.window, spec.window_parameter,
                                           std::abs(2 * static_cast<double>(index) - span) / span);
        }
        sum += window[index];
        squares += window[index] * window[index];
    }
    const auto divisor = static_cast<double>(
        spec.scaling == GPU_SPECTRUM_SCALE_SPECTRUM  ? std::abs(sum)
        : spec.scaling == GPU_SPECTRUM_SCALE_DENSITY ? std::sqrt(spec.sample_rate * squares)
                                                     : 1);
    if (!std::isfinite(static_cast<double>(squares))) {
        refuse("window has a value that is not finite");
    }
    if (divisor == 0) {
        refuse("desc->scaling divides by a sum over the window, which is 0");
    }
    for (double& value : window) {
        value /= divisor;
    }
    return window;
}

}  // namespace gpuship::signal
