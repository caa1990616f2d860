// The shape of an array of up to four dimensions in memory.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuship {

struct Strided {
    // Slowest first. Dimensions that are not used have extent 1.
    std::array<int64_t, 4> extents{1, 1, 1, 1};
    std::array<int64_t, 4> strides{};  // in elements, never negative
    int64_t element_bytes = 1;

    static Strided flat(int64_t count, int64_t element_bytes);

    [[nodiscard]] int64_t count() const {
        return extents[0] * extents[1] * extents[2] * extents[3];
    }
    // From the first element to the end of the last. Refuses `name` if that passes max_size.
    [[nodiscard]] int64_t span_bytes(std::string_view name) const {
        // Every call comes through here, and small factors need no check. An extent of 0 is not
        // small.
        const std::array steps = {extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1};
        const int64_t bits = steps[0] | steps[1] | steps[2] | steps[3] | strides[0] | strides[1] |
                             strides[2] | strides[3];
        return bits >> 24U != 0 ? checked_span_bytes(name)
                                : (steps[0] * strides[0] + steps[1] * strides[1] +
                                   steps[2] * strides[2] + steps[3] * strides[3] + 1) *
                                      element_bytes;
    }
    [[nodiscard]] int64_t packed_bytes() const { return count() * element_bytes; }

    // The same extents with no gaps.
    [[nodiscard]] Strided packed() const;
    [[nodiscard]] Strided with_batch(int64_t batch) const {
        return {{batch, extents[1], extents[2], extents[3]}, strides, element_bytes};
    }
    // The same elements in the same order, in as few dimensions as possible: the last ones.
    [[nodiscard]] Strided merged() const;

    [[nodiscard]] bool is_packed() const;
    // Whether, in some order, each dimension steps over all of the ones before. No two elements of
    // such an array coincide.
    [[nodiscard]] bool nests() const;

private:
    [[nodiscard]] int64_t checked_span_bytes(std::string_view name) const;
};

}  // namespace gpuship
