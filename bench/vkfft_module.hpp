// VkFFT is in a module of its own, since it needs NVRTC and its header is slow to compile.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

#include "shape.hpp"

namespace bench {

struct VkfftModule {
    static constexpr uint64_t work_bytes = 40 * points;

    // Queues a batch with cuFFT's layout and no scaling, and returns the buffer that gets the
    // result. A C2C is in place, and a C2R may spoil its input.
    using Plan = std::function<void*(void* input, void* output, void* work_area)>;

    int version;  // such as 10304 for 1.3.4
    // For floats only. It throws if VkFFT refuses. Any thread.
    Plan (*plan)(const Shape& shape, int batch, cudaStream_t stream);
};

}  // namespace bench

extern "C" const bench::VkfftModule gpuship_vkfft;
