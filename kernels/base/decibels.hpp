// Powers as decibels, for the card and the CPU alike.
#pragma once

#include <cmath>

#include "kernels/base/basics.hpp"

namespace gpuship::kernels {

inline constexpr double silence_decibels = -300;
inline constexpr double decibels_of_two = 3.010299956639812;

// For a power whose `logarithm` is known, to a base that is `base_decibels` itself.
template <typename Real>
GPUSHIP_KERNEL_CODE Real decibels_from(Real logarithm, Real base_decibels) {
    constexpr Real silence = silence_decibels;
    const Real level = base_decibels * logarithm;
    return level < silence ? silence : level;  // so that a NaN stays a NaN
}

template <typename Real>
GPUSHIP_KERNEL_CODE Real decibels(Real power) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Real) == 4) {
        // The card's own logarithm, good to 2^-22, without its detour for denormal numbers.
        asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(power));
        return decibels_from(power, static_cast<float>(decibels_of_two));
    } else
#endif
        return decibels_from<Real>(std::log10(power), 10);
}

}  // namespace gpuship::kernels
