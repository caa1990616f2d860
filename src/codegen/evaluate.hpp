// A program as the host computes it, in double. This is the known answer of a generated kernel.
#pragma once

#include "codegen/program.hpp"

namespace gpuship::codegen {

// Runs one block. The pointers among the `arguments` are the host's, and an access outside `memory`
// and the program's table throws.
void evaluate(const Program& program, int block, const void* arguments,
              std::span<std::byte> memory);

}  // namespace gpuship::codegen
