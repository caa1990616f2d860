// Launching the kernels of the modules in kernels/.
#pragma once

#include <algorithm>
#include <span>

#include "core/element.hpp"
#include "device/view.hpp"
#include "kernels/base/layout.hpp"
#include "kernels/base/sweep.hpp"

namespace gpuship::device {

// The fatbin, which the build embeds, that holds the kernel of this name. The `mended` one is for
// Blackwell alone, from a later assembler that driver 570 does not know; it is null if the build
// has none.
const void* module_of(std::string_view name, bool mended = false);

std::span<const char* const> kernel_names();

// "copy" and a type give "copy_f32".
std::string kernel_name(std::string_view stem, std::initializer_list<Element> types);

// How a sweep with `depth` positions to a thread covers rows of `length`. They are `columns` if
// neighbouring rows, not positions, are neighbours in memory.
driver::Grid plan_sweep(kernels::SweepShape& shape, int64_t rows, int64_t length, bool columns,
                        int depth);

// For an EACH kernel.
inline driver::Grid grid_for(int64_t count) {
    constexpr int threads = 256;
    constexpr int64_t most_blocks = 1 << 16;
    return {std::min(divide_up(count, threads), most_blocks), threads};
}

template <typename Arguments>
class Kernel {
public:
    Kernel() = default;
    explicit Kernel(driver::Function function) : function_(function) {}

    // For a BLOCK kernel.
    void operator()(const Arguments& arguments, const driver::Grid& grid,
                    driver::Stream stream) const {
        if (grid.blocks != 0) {
            driver::launch(function_, grid, &arguments, stream);
        }
    }

    // For an EACH kernel.
    void operator()(const Arguments& arguments, driver::Stream stream) const {
        (*this)(arguments, grid_for(arguments.count), stream);
    }

    // For a sweep, whose shape this fills in.
    void sweep(Arguments arguments, int64_t rows, int64_t length, bool columns,
               driver::Stream stream) const {
        if (rows != 0 && length != 0) {
            const driver::Grid grid =
                plan_sweep(arguments.sweep, rows, length, columns, Arguments::depth);
            (*this)(arguments, grid, stream);
        }
    }

private:
    driver::Function function_ = nullptr;
};

using CopyKernel = Kernel<kernels::CopyArguments>;

// For two device arrays with the same extents.
kernels::CopyArguments copy_arguments(const View& target, const View& source, double scale = 1);

}  // namespace gpuship::device
