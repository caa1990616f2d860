// Times many shapes beside cuFFT and VkFFT, and checks each result against cuFFT's.
#pragma once

#include "bench.hpp"
#include "shape.hpp"
#include "vkfft_module.hpp"

namespace bench {

struct Timing {
    Shape shape;
    // Milliseconds on the card; 0 for a side that was not timed.
    double ours = 0;
    double cufft = 0;
    double vkfft = 0;
    double error = 0;  // ours, in the L2 norm and relative to cuFFT's result
    std::string failure = {};
    std::string vkfft_failure = {};
};

// Fills in `timings` from their shapes, and reports each on stderr as it goes. `flags` are for our
// plans. `vkfft` may be null, and is given only the float shapes.
void time_shapes(std::vector<Timing>& timings, uint32_t flags, const VkfftModule* vkfft);

}  // namespace bench
