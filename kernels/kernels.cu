// The entry points of one module. Each module is compiled, and loaded, on its own.
//
// The build includes its header, <name>_module.hpp, and defines GPUSHIP_MODULE as the list there.
// A kernel's name ends in its element types, and a list is given two macros:
//
//     EACH(name, Arguments, function)   the function does one of `count` elements
//     BLOCK(name, Kernel)               see base/block.hpp
#include "kernels/base/block.hpp"

namespace gpuship::kernels {

extern __shared__ __align__(16) unsigned char shared_memory[];

// The block of kernels/base/block.hpp, as one of its threads sees it.
template <typename Kernel>
class Block {
public:
    using Shared = typename Kernel::Shared;

    GPUSHIP_KERNEL_CODE int index() const { return static_cast<int>(blockIdx.x); }
    GPUSHIP_KERNEL_CODE int threads() const { return static_cast<int>(blockDim.x); }

    template <typename Step>
    GPUSHIP_KERNEL_CODE void each(const Step& step) {
        step(static_cast<int>(threadIdx.x), registers_);
    }
    GPUSHIP_KERNEL_CODE void sync() const { __syncthreads(); }

    GPUSHIP_KERNEL_CODE Shared get(int slot) const {
        return reinterpret_cast<const Shared*>(shared_memory)[slot];
    }
    GPUSHIP_KERNEL_CODE void put(int slot, Shared value) const {
        reinterpret_cast<Shared*>(shared_memory)[slot] = value;
    }

private:
    typename Kernel::Registers registers_;
};

// Each thread takes every (grid size)th element, so any grid does the whole job.
#define EACH(name, Arguments, ...)                                           \
    extern "C" __global__ void gpuship_##name(const Arguments arguments) {   \
        const int64_t step = int64_t{gridDim.x} * blockDim.x;                \
        GPUSHIP_UNROLL_BY(1)                                                 \
        for (int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; \
             index < arguments.count; index += step) {                       \
            __VA_ARGS__(arguments, index);                                   \
        }                                                                    \
    }

#define BLOCK(name, ...)                                                      \
    using name##_kernel = __VA_ARGS__;                                        \
    extern "C" __global__ void __launch_bounds__(name##_kernel::most_threads, \
                                                 name##_kernel::least_blocks) \
        gpuship_##name(const name##_kernel::Arguments arguments) {            \
        Block<name##_kernel> block;                                           \
        name##_kernel::run(block, arguments);                                 \
    }

GPUSHIP_MODULE(EACH, BLOCK)

}  // namespace gpuship::kernels
