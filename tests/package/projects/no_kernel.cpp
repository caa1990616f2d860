// In place of the example's kernel, where nvcc cannot compile for the target system.
#include "window.hpp"

cudaError_t apply_window(float2* /*samples*/, int /*points*/, int /*frames*/,
                         cudaStream_t /*stream*/) {
    return cudaErrorNoKernelImageForDevice;
}
