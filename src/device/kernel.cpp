#include "device/kernel.hpp"

#include "core/powers.hpp"
#include "generated/modules.hpp"

namespace gpuship::device {

// Written by cmake/Embed.cmake.
#define DECLARE(module) const void* embedded_##module(bool mended);
GPUSHIP_MODULES(DECLARE)

namespace {

#define NAME(name, ...) "gpuship_" #name,

kernels::Four four(const std::array<int64_t, 4>& values) {
    return {values[0], values[1], values[2], values[3]};
}

}  // namespace

const void* module_of(std::string_view name, bool mended) {
#define SEARCH(module)                                                \
    for (const char* known : {GPUSHIP_MODULE_##module(NAME, NAME)}) { \
        if (name == known) {                                          \
            return embedded_##module(mended);                         \
        }                                                             \
    }
    GPUSHIP_MODULES(SEARCH)
    throw std::logic_error(cat("there is no kernel ", name));
}

std::span<const char* const> kernel_names() {
#define NAMES_OF(module) GPUSHIP_MODULE_##module(NAME, NAME)
    static constexpr std::array names = {GPUSHIP_MODULES(NAMES_OF)};
    return names;
}

driver::Grid plan_sweep(kernels::SweepShape& shape, int64_t rows, int64_t length, bool columns,
                        int depth) {
    constexpr int64_t threads = 256;
    // A warp then moves whole sectors of rows too, where the sweep turns columns into rows.
    const int64_t least_lines = columns ? std::min<int64_t>(power_of_two_from(rows), 8) : 1;
    // Stretches of equal size leave few threads idle, also in rows just past a power of two.
    const int64_t shares = divide_up(length, depth);
    const int64_t stretches = divide_up(shares, threads / least_lines);
    const int64_t even_share = divide_up(shares, stretches);
    const int64_t line_threads = even_share < 32 || columns ? even_share : round_up(even_share, 32);
    const int64_t lines = least_lines * (threads / least_lines / line_threads);
    const int64_t along = divide_up(shares, line_threads);
    const int64_t groups = divide_up(rows, lines);
    shape = {{kernels::Divisor::of(line_threads), kernels::Divisor::of(lines)},
             kernels::Divisor::of(columns ? groups : along),
             columns ? 1 : 0,
             static_cast<int32_t>(rows),
             length};
    return {groups * along, static_cast<int>(lines * line_threads)};
}

std::string kernel_name(std::string_view stem, std::initializer_list<Element> types) {
    std::string name = cat("gpuship_", stem);
    for (const Element type : types) {
        name += cat(type.is_complex ? "_c" : "_f", 8 * type.bytes());
    }
    return name;
}

kernels::CopyArguments copy_arguments(const View& target, const View& source, double scale) {
    return {source.shape.count(),
            source.data,
            target.data,
            four(source.shape.extents),
            four(source.shape.strides),
            four(target.shape.strides),
            scale,
            0};
}

}  // namespace gpuship::device
