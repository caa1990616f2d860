// Numbers and index arithmetic for the kernels. All kernel code also compiles for the host, so
// tests without a GPU reach it.
//
// Arguments have fixed widths only: `long` is 32 bits in a Windows host and 64 in these kernels.
#pragma once

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define GPUSHIP_KERNEL_CODE __host__ __device__ __forceinline__
#define GPUSHIP_PRAGMA(text) _Pragma(#text)
// An array stays in registers only if every loop over it is unrolled.
#define GPUSHIP_UNROLL GPUSHIP_PRAGMA(unroll)
#define GPUSHIP_UNROLL_BY(count) GPUSHIP_PRAGMA(unroll(count))
// A table that unrolling turns into literals.
#define GPUSHIP_TABLE_OF_CONSTANTS constexpr
#elif defined(GPUSHIP_VECTOR_CODE) && (defined(__GNUC__) || defined(__clang__))
// The CPU back end has vectors in place of numbers, and the same need of registers.
#define GPUSHIP_KERNEL_CODE inline __attribute__((always_inline))
#define GPUSHIP_UNROLL _Pragma("GCC unroll 16")
#define GPUSHIP_UNROLL_BY(count)
#define GPUSHIP_TABLE_OF_CONSTANTS static constexpr
#elif defined(GPUSHIP_VECTOR_CODE) && defined(_MSC_VER)
// MSVC cannot be told to unroll, and decides that once inlining has made a loop's length known.
#define GPUSHIP_KERNEL_CODE __forceinline
#define GPUSHIP_UNROLL
#define GPUSHIP_UNROLL_BY(count)
#define GPUSHIP_TABLE_OF_CONSTANTS static constexpr
#else
#define GPUSHIP_KERNEL_CODE inline
#define GPUSHIP_UNROLL
#define GPUSHIP_UNROLL_BY(count)
#define GPUSHIP_TABLE_OF_CONSTANTS static constexpr
#endif

namespace gpuship::kernels {

template <typename Real>
struct alignas(std::is_floating_point_v<Real> ? 2 * sizeof(Real) : alignof(Real)) Complex {
    Real re;
    Real im;
};

using Complex64 = Complex<float>;
using Complex128 = Complex<double>;

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
    return {a.re + b.re, a.im + b.im};
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
    return {a.re - b.re, a.im - b.im};
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> operator*(Complex<Real> a, Real b) {
    return {a.re * b, a.im * b};
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> operator*(Real a, Complex<Real> b) {
    return b * a;
}

template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> conj(Complex<Real> a) {
    return {a.re, -a.im};
}

// Real part by real part, and imaginary by imaginary.
template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> by_parts(Complex<Real> a, Complex<Real> b) {
    return {a.re * b.re, a.im * b.im};
}

// Reads a table that nothing writes meanwhile, which lets the read start early.
template <typename Real>
GPUSHIP_KERNEL_CODE Complex<Real> look_up(const Complex<Real>* entry) {
#ifdef __CUDA_ARCH__
    using Native = std::conditional_t<sizeof(Real) == 4, float2, double2>;
    const Native value = __ldg(reinterpret_cast<const Native*>(entry));
    return {value.x, value.y};
#else
    return *entry;
#endif
}

template <typename T>
GPUSHIP_KERNEL_CODE constexpr T least(T a, T b) {
    return b < a ? b : a;
}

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

// Divides numbers from 0 to 2^31 - 1 by `value`, with a multiplication and a shift.
struct Divisor {
    int32_t value = 1;
    uint32_t multiplier = 0;
    int32_t shift = 0;

    static constexpr Divisor of(int64_t value) {
        int32_t shift = 0;
        while ((int64_t{1} << shift) < value) {
            ++shift;
        }
        const int64_t excess = (int64_t{1} << shift) - value;
        return {static_cast<int32_t>(value),
                excess == 0 ? 0 : static_cast<uint32_t>((excess << 32) / value + 1), shift};
    }
};

GPUSHIP_KERNEL_CODE int take(int& index, const Divisor& extent) {
    const auto number = static_cast<uint32_t>(index);
    const auto high = static_cast<uint32_t>(uint64_t{number} * extent.multiplier >> 32U);
    const auto rest = static_cast<int>((high + number) >> extent.shift);
    const int position = index - rest * extent.value;
    index = rest;
    return position;
}

}  // namespace gpuship::kernels
