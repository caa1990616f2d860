// Launching the kernels of kernels/list.hpp.
#pragma once

#include <algorithm>
#include <span>

#include "core/element.hpp"
#include "kernels/layout.hpp"
#include "kernels/sweep.hpp"
#include "runtime/view.hpp"

namespace gpuship::runtime {

// The fatbin, which the build embeds, that holds the kernel of this name.
const void* module_of(std::string_view name);

// A TUNED entry of the list.
struct TunedKernel {
    std::string_view stem;
    const char* name;
    bool is_double;
    int held_bits;
    int most_threads;
    int least_bits;
    int most_bits;
};

std::span<const TunedKernel> tuned_kernels();

// "copy" and a type give "copy_f32".
std::string kernel_name(std::string_view stem, std::initializer_list<Element> types);

// How a sweep with `depth` positions to a thread covers rows of `length`. They are `columns` if
// neighbouring rows, not positions, are neighbours in memory.
kernels::SweepShape sweep_shape(int64_t rows, int64_t length, bool columns, int depth);

template <typename Arguments>
class Kernel {
public:
    Kernel() = default;
    explicit Kernel(driver::Function function) : function_(function) {}

    // For a BLOCK or TUNED kernel.
    void operator()(const Arguments& arguments, const driver::Grid& grid,
                    driver::Stream stream) const {
        if (grid.blocks != 0) {
            driver::launch(function_, grid, &arguments, stream);
        }
    }

    // For an EACH kernel.
    void operator()(const Arguments& arguments, driver::Stream stream) const {
        constexpr int threads = 256;
        constexpr int64_t most_blocks = 1 << 16;
        (*this)(arguments, {std::min(divide_up(arguments.count, threads), most_blocks), threads},
                stream);
    }

    // For a sweep, whose shape this fills in.
    void sweep(Arguments arguments, int64_t rows, int64_t length, bool columns,
               driver::Stream stream) const {
        if (rows != 0 && length != 0) {
            arguments.sweep = sweep_shape(rows, length, columns, Arguments::depth);
            const kernels::Seating& seating = arguments.sweep.seating;
            (*this)(arguments,
                    {divide_up(rows, seating.lines.value) * arguments.sweep.stretches.value,
                     seating.lines.value * seating.lanes.value},
                    stream);
        }
    }

private:
    driver::Function function_ = nullptr;
};

using CopyKernel = Kernel<kernels::CopyArguments>;

// For two device arrays with the same extents.
kernels::CopyArguments copy_arguments(const View& target, const View& source, double scale = 1);

}  // namespace gpuship::runtime
