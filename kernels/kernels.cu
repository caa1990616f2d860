// The entry points. Each thread takes every (grid size)th element, so any grid does the whole job.
#include "kernels/list.hpp"

namespace gpuship::kernels {

#define ENTRY(name, Arguments, ...)                                          \
    extern "C" __global__ void gpuship_##name(const Arguments arguments) {   \
        const int64_t step = int64_t{gridDim.x} * blockDim.x;                \
        for (int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; \
             index < arguments.count; index += step) {                       \
            __VA_ARGS__(arguments, index);                                   \
        }                                                                    \
    }

GPUSHIP_KERNELS(ENTRY)

}  // namespace gpuship::kernels
