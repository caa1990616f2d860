// Whether the application's own CUDA code can run. These are pure functions of their arguments.
#pragma once

#include "probe/facts.hpp"

namespace gpuship::probe {

// The oldest driver for gpuship and for every program, on a card that has machine code.
Version least_driver(const Facts& facts);

// The least capability that gpuship and every program have code for.
int least_capability(const Facts& facts);

// By the card first, since no driver helps one that has no code; then by the started driver.
Problem program_verdict(const Facts& facts, const bundle::Program& program,
                        const driver::DeviceFacts& device);

// For a card that `kernels` do not run on. `detail` follows the words "no GPU code".
Error no_code_for(const driver::DeviceFacts& device, int least_capability,
                  const std::string& detail);

}  // namespace gpuship::probe
