// Whether a card gives the known answer with a kernel that transforms lines within its blocks. Such
// a kernel's code differs with the length, so each length is tried.
#pragma once

#include "device/context.hpp"
#include "kernels/transform/lines.hpp"

namespace gpuship::transform {

// One of them, as a plan has set it up.
struct BlockKernel {
    device::Context& context;
    driver::Function function;
    bool is_double;
    int64_t length;
    kernels::Stages stages;
    int shared_bytes;
};

using BlockProof = bool(const BlockKernel& kernel);

BlockProof prove_pass;
BlockProof prove_real_forward;
BlockProof prove_real_inverse;
BlockProof prove_convolution;

}  // namespace gpuship::transform
