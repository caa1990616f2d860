// Arithmetic on sizes that come from the caller.
#pragma once

#include <gpuship/types.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/error.hpp"

namespace gpuship {

inline constexpr int64_t kibibyte = 1 << 10;
inline constexpr int64_t mebibyte = 1 << 20;

// The limit on one dimension, set by the vendor libraries.
inline constexpr int64_t max_dimension = INT32_MAX;

// The limit on every count and buffer: more than an address space holds, and small enough that
// sums of a few, or a product with an element size, cannot overflow.
inline constexpr int64_t max_size = int64_t{1} << 56;

constexpr int64_t divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr int64_t round_up(int64_t value, int64_t step) { return divide_up(value, step) * step; }

inline int64_t in_range(std::string_view name, int64_t value, int64_t least, int64_t most) {
    if (value < least || value > most) {
        refuse(name, " is ", value, "; it must be from ", least, " to ", most);
    }
    return value;
}

// For an optional field, whose zero stands for `fallback`.
inline int64_t or_default(std::string_view name, int64_t value, int64_t fallback,
                          int64_t most = max_size) {
    return in_range(name, value, 0, most) == 0 ? fallback : value;
}

// The product of factors that are not negative.
inline int64_t product(std::string_view name, std::initializer_list<int64_t> factors,
                       int64_t most = max_size) {
    int64_t result = 1;
    for (const int64_t factor : factors) {
        // Two factors below 2^31 cannot overflow, which spares most calls the division.
        if ((result | factor) > max_dimension && factor != 0 && result > most / factor) {
            result = most + 1;
        } else {
            result *= factor;
        }
    }
    if (result > most) {
        refuse(name, " is too large; the limit is ", most);
    }
    return result;
}

inline void check_flags(std::string_view name, uint32_t flags, uint32_t known) {
    if ((flags & ~known) != 0) {
        refuse(name, " has bits that this version of gpuship does not know: ", flags & ~known);
    }
}

inline int32_t one_of(std::string_view name, int32_t value, std::initializer_list<int32_t> known) {
    for (const int32_t candidate : known) {
        if (value == candidate) {
            return value;
        }
    }
    refuse(name, " is ", value, ", which is not one of its enumerators");
}

}  // namespace gpuship
