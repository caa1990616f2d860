// A float correlation as a program would run it on cuDNN's graph API by itself: the first engine
// that cuDNN recommends, other than those that use TF32 or need NVRTC.
#pragma once

#include "bench.hpp"

namespace bench {

// For a planar two-dimensional `desc` with equal padding. What it makes lasts for the process.
Action direct_conv(const gpu_conv_desc& desc, cudaStream_t stream, void* input, void* weights,
                   void* output);

}  // namespace bench
