#include "transform/tables.hpp"

#include "core/powers.hpp"

namespace gpuship::transform {
namespace {

// In parts, since a table may be as long as a transform.
template <typename Real>
void fill(device::Context& context, std::byte* target, int64_t count, const Tables::Entry& entry) {
    constexpr int64_t part_size = 1 << 18;
    std::vector<kernels::Complex<Real>> part;
    part.reserve(static_cast<size_t>(std::min(count, part_size)));
    for (int64_t first = 0; first < count; first += part_size) {
        part.clear();
        for (int64_t index = first; index < std::min(first + part_size, count); ++index) {
            const kernels::Complex128 value = entry(index);
            part.push_back({static_cast<Real>(value.re), static_cast<Real>(value.im)});
        }
        context.upload(target + first * int64_t{sizeof part[0]}, std::as_bytes(std::span(part)));
    }
}

}  // namespace

int64_t Tables::bytes() const {
    int64_t total = 0;
    for (const device::DeviceMemory& memory : memories_) {
        total += memory.bytes();
    }
    for (const proofs::GeneratedKernel& kernel : kernels_) {
        total += kernel.bytes();
    }
    return total;
}

std::byte* Tables::reserve(int64_t bytes) {
    return memories_.emplace_back(context_.device(), bytes).get();
}

std::byte* Tables::add_bytes(std::span<const std::byte> table) {
    std::byte* target = reserve(std::ssize(table));
    context_.upload(target, table);
    return target;
}

std::byte* Tables::add(int64_t count, const Entry& entry) {
    std::byte* target = reserve(count * Element{is_double_, true}.bytes());
    (is_double_ ? fill<double> : fill<float>)(context_, target, count, entry);
    return target;
}

kernels::Roots Tables::add_roots(int64_t order) {
    const int fine_bits = bits_of(power_of_two_from(order)) / 2;
    const int64_t fine = int64_t{1} << fine_bits;
    const std::byte* both = add(fine + divide_up(order, fine), [&](int64_t index) {
        return index < fine ? kernels::unit_root(index, order) - kernels::Complex128{1, 0}
                            : kernels::unit_root((index - fine) * fine, order);
    });
    return {both + fine * Element{is_double_, true}.bytes(), both, fine_bits};
}

const std::byte* Tables::add_real_roots(int64_t length) {
    return add(length / 4, [&](int64_t k) { return kernels::unit_root(k, length); });
}

}  // namespace gpuship::transform
