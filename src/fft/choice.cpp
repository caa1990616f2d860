#include "fft/choice.hpp"

namespace gpuship::fft {

bool cufft_is_faster(const Spec& spec, int shared_limit) { return spec.points < 0 && shared_limit; }

}  // namespace gpuship::fft
