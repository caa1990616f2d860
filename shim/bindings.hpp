// Asks a loaded library what it is, and points gpuship's own calls at it. `library` is a
// GPU_LIBRARY_* number. One that gpuship does not call needs nothing here but its catalog record.
#pragma once

#include "shim/table.hpp"

namespace gpuship::shim {

// These ask a library that gpuship does not call, each with one kind of `function`: a GetProperty,
// one that sets two numbers, or one that returns a pointer to three.
Identity identify_by_property(const platform::Module& module, const char* function);
Identity identify_by_pair(const platform::Module& module, const char* function);
Identity identify_by_struct(const platform::Module& module, const char* function);

// Nothing unless gpuship calls that library.
std::optional<Identity> identify_library(int32_t library, const platform::Module& module);

// The newest CUDA that the driver runs, as CUDA gives it. It does not start the driver.
int driver_cuda_version(const platform::Module& module);

void bind_library(int32_t library, const platform::Module& module);

}  // namespace gpuship::shim
