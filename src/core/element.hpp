// The four element types.
#pragma once

#include "core/numbers.hpp"

namespace gpuship {

struct Element {
    bool is_double = false;
    bool is_complex = false;

    [[nodiscard]] constexpr int64_t bytes() const {
        return int64_t{is_double ? 8 : 4} * (is_complex ? 2 : 1);
    }
    [[nodiscard]] constexpr Element as_real() const { return {is_double, false}; }
    [[nodiscard]] constexpr Element as_complex() const { return {is_double, true}; }
    bool operator==(const Element&) const = default;
};

inline Element read_element(std::string_view name, int32_t type) {
    one_of(name, type, {GPU_FLOAT32, GPU_FLOAT64, GPU_COMPLEX64, GPU_COMPLEX128});
    return {type == GPU_FLOAT64 || type == GPU_COMPLEX128,
            type == GPU_COMPLEX64 || type == GPU_COMPLEX128};
}

// For a field that takes GPU_FLOAT32, its default, or GPU_FLOAT64.
inline Element read_real_element(std::string_view name, int32_t type) {
    return {one_of(name, type, {0, GPU_FLOAT32, GPU_FLOAT64}) == GPU_FLOAT64, false};
}

}  // namespace gpuship
