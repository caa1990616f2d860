// Each kernel is an arguments struct with a `count`, and a function that does one of that many
// elements. The functions also compile for the host, so tests without a GPU reach them.
//
// Arguments have fixed widths only: `long` is 32 bits in a Windows host and 64 in these kernels.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define GPUSHIP_KERNEL_CODE __host__ __device__ inline
#else
#define GPUSHIP_KERNEL_CODE inline
#endif

namespace gpuship::kernels {

template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
    Real re;
    Real im;
};

using Complex64 = Complex<float>;
using Complex128 = Complex<double>;

template <typename Real>
GPUSHIP_KERNEL_CODE Real scaled(Real value, double scale) {
    return value * static_cast<Real>(scale);
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> scaled(Complex<Real> value, double scale) {
    return {scaled(value.re, scale), scaled(value.im, scale)};
}

// Returns index % extent and leaves index / extent. Most extents are 1, and division is slow.
GPUSHIP_KERNEL_CODE int64_t take(int64_t& index, int64_t extent) {
    if (extent == 1) {
        return 0;
    }
    const int64_t rest = index / extent;
    const int64_t position = index - rest * extent;
    index = rest;
    return position;
}

}  // namespace gpuship::kernels
