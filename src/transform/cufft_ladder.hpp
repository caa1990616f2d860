// One cuFFT transform for any batch: a ladder of plans that share a work area.
#pragma once

#include "shim/cufft.hpp"
#include "transfer/pieces.hpp"

namespace gpuship::transform {

class CufftLadder {
public:
    CufftLadder() = default;
    CufftLadder(device::Context& context, const cufft::Shape& shape, int64_t largest_batch);

    // Queues unscaled transforms. Complex-to-real ones overwrite their input.
    void run(bool inverse, int64_t batch, const std::byte* input, std::byte* output,
             driver::Stream stream) const;

    [[nodiscard]] int64_t bytes() const { return work_area_.bytes(); }

private:
    struct Rung {
        int64_t batch;
        device::Owned<cufft::Plan, cufft::destroy> plan;
        mutable driver::Stream stream;  // the one that the plan was last given
    };

    cufft::Shape shape_;
    device::DeviceMemory work_area_;
    std::vector<Rung> rungs_;
};

}  // namespace gpuship::transform
