#include "core/strided.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace gpuship {

Strided Strided::flat(int64_t count, int64_t element_bytes) {
    return {{1, 1, 1, count}, {0, 0, 0, 1}, element_bytes};
}

int64_t Strided::checked_span_bytes(std::string_view name) const {
    int64_t last = 0;
    for (size_t axis = 0; axis < extents.size(); ++axis) {
        if (extents[axis] == 0) {
            return 0;
        }
        last += product(name, {extents[axis] - 1, strides[axis]});
    }
    return product(name, {last + 1, element_bytes});
}

Strided Strided::packed() const {
    Strided result = *this;
    int64_t stride = 1;
    for (size_t axis = extents.size(); axis-- > 0;) {
        result.strides[axis] = stride;
        stride *= extents[axis];
    }
    return result;
}

Strided Strided::merged() const {
    Strided result = flat(1, element_bytes);
    size_t open = 3;
    for (size_t axis = extents.size(); axis-- > 0;) {
        if (extents[axis] == 1) {
            continue;
        }
        if (result.extents[open] == 1) {
            result.extents[open] = extents[axis];
            result.strides[open] = strides[axis];
        } else if (strides[axis] == result.strides[open] * result.extents[open]) {
            result.extents[open] *= extents[axis];
        } else {
            --open;
            result.extents[open] = extents[axis];
            result.strides[open] = strides[axis];
        }
    }
    return result;
}

bool Strided::is_packed() const {
    const Strided simple = merged();
    return simple.extents[3] == count() && simple.strides[3] == 1;
}

bool Strided::nests() const {
    std::array<size_t, 4> order = {0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](size_t axis) { return strides[axis]; });
    int64_t reach = 1;
    for (const size_t axis : order) {
        if (extents[axis] > 1) {
            if (strides[axis] < reach) {
                return false;
            }
            reach += strides[axis] * (extents[axis] - 1);
        }
    }
    return true;
}

}  // namespace gpuship
