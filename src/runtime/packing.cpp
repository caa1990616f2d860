#include "runtime/packing.hpp"

#include <algorithm>
#include <cstring>

namespace gpuship::runtime {
namespace {

struct Run {
    std::byte* data;
    int64_t step;
};

// A fixed size lets the compiler make each memcpy one move.
template <size_t Size>
void copy_spaced(Run target, Run source, int64_t count) {
    for (int64_t index = 0; index < count; ++index) {
        std::memcpy(target.data + index * target.step, source.data + index * source.step, Size);
    }
}

void copy_run(Run target, Run source, int64_t count, int64_t element_bytes) {
    if (target.step == source.step) {
        std::memcpy(target.data, source.data, static_cast<size_t>(count * element_bytes));
    } else if (element_bytes == 1) {
        copy_spaced<1>(target, source, count);
    } else if (element_bytes == 2) {
        copy_spaced<2>(target, source, count);
    } else if (element_bytes == 4) {
        copy_spaced<4>(target, source, count);
    } else if (element_bytes == 8) {
        copy_spaced<8>(target, source, count);
    } else {
        copy_spaced<16>(target, source, count);
    }
}

}  // namespace

void transfer(Direction direction, std::byte* array, const Strided& shape, std::byte* packed,
              int64_t offset, int64_t bytes) noexcept {
    const auto [extents, strides, size] = shape.merged();
    const int64_t end = (offset + bytes) / size;
    for (int64_t index = offset / size; index < end;) {
        int64_t element = 0;
        int64_t rest = index;
        for (size_t axis = extents.size(); axis-- > 0;) {
            element += rest % extents[axis] * strides[axis];
            rest /= extents[axis];
        }
        const int64_t count = std::min(end - index, extents[3] - index % extents[3]);
        const Run in_array{array + element * size, strides[3] * size};
        const Run in_packed{packed + (index * size - offset), size};
        direction == Direction::Pack ? copy_run(in_packed, in_array, count, size)
                                     : copy_run(in_array, in_packed, count, size);
        index += count;
    }
}

}  // namespace gpuship::runtime
