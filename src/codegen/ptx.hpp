// A program as the text that the driver compiles.
#pragma once

#include "codegen/program.hpp"

namespace gpuship::codegen {

// For a card of this `capability`, such as 86, in a version of PTX that driver 525 reads.
std::string ptx_of(const Program& program, int capability);

}  // namespace gpuship::codegen
