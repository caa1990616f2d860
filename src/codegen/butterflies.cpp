#include "codegen/butterflies.hpp"

#include <utility>

#include "kernels/transform/butterflies.hpp"

namespace gpuship::codegen {
namespace {

constexpr int count_operations(int radix) {
    if (radix <= 2) {
        return 4 * (radix - 1);
    }
    const int first = kernels::first_factor(radix);
    const int second = radix / first;
    if (second == 1) {
        return (radix - 1) * (radix + 3);
    }
    const bool has_twiddles = second % (first == 4 ? 2 : first) == 0 && radix != 4;
    return second * count_operations(first) + first * count_operations(second) +
           (has_twiddles ? 2 * (first - 1) * (second - 1) : 0);
}

struct Butterfly {
    void (*record)(Complex* points);
    int operations;
};

constexpr auto all_butterflies = []<int... Less>(std::integer_sequence<int, Less...>) {
    return std::array{
        Butterfly{kernels::butterfly<Less + 1, Number>, count_operations(Less + 1)}...};
}
(std::make_integer_sequence<int, largest_radix>());

}  // namespace

void transform_points(Points& points) {
    all_butterflies.at(points.size() - 1).record(points.data());
}

bool is_prime(int radix) { return radix > 1 && kernels::first_factor(radix) == radix; }

int butterfly_operations(int radix) {
    return all_butterflies.at(static_cast<size_t>(radix - 1)).operations;
}

}  // namespace gpuship::codegen
