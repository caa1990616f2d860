// Launching the kernels of kernels/list.hpp.
#pragma once

#include <algorithm>

#include "core/element.hpp"
#include "kernels/layout.hpp"
#include "runtime/view.hpp"

namespace gpuship::runtime {

// The fatbin of kernels/kernels.cu, which the build embeds.
const void* embedded_kernels();

// "copy" and a type give "copy_f32".
std::string kernel_name(std::string_view stem, std::initializer_list<Element> types);

template <typename Arguments>
class Kernel {
public:
    Kernel() = default;
    explicit Kernel(driver::Function function) : function_(function) {}

    void operator()(const Arguments& arguments, driver::Stream stream) const {
        constexpr int64_t threads = 256;
        constexpr int64_t most_blocks = 1 << 16;
        if (arguments.count != 0) {
            const int64_t blocks = std::min(divide_up(arguments.count, threads), most_blocks);
            driver::launch(function_, static_cast<uint32_t>(blocks), threads, &arguments, stream);
        }
    }

private:
    driver::Function function_ = nullptr;
};

using CopyKernel = Kernel<kernels::CopyArguments>;

// For two device arrays with the same extents.
kernels::CopyArguments copy_arguments(const View& target, const View& source, double scale = 1);

}  // namespace gpuship::runtime
