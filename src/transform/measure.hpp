// GPU_FFT_MEASURE: timing the candidates for a transform on the card.
#pragma once

#include "transform/launch_list.hpp"

namespace gpuship::transform {

// make(candidate) gives a list that is lent its workspace. With `keeps_workspace`, only those
// count that need as much of it as candidate 0 does.
size_t fastest_candidate(device::Context& context, const Spec& spec, int64_t piece,
                         const std::function<std::unique_ptr<LaunchList>(size_t)>& make,
                         bool keeps_workspace);

}  // namespace gpuship::transform
