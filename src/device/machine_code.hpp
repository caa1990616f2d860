// What the driver has compiled in this process. It outlasts the contexts and their modules.
#pragma once

#include <memory>

#include "shim/driver.hpp"

namespace gpuship::device {

using MachineCode = std::vector<std::byte>;

// With the card's CUDA context current. `key` is the text's hash. Only a thread that asks for the
// same text waits while another compiles.
std::shared_ptr<const MachineCode> machine_code(const driver::DeviceFacts& card,
                                                const std::string& ptx, uint64_t key);

}  // namespace gpuship::device
