// A block for each frame, whose threads stride over its samples.
#include "window.hpp"

namespace {

__global__ void hann(float2* samples, int points) {
    float2* const frame = samples + blockIdx.x * points;
    for (int index = threadIdx.x; index < points; index += blockDim.x) {
        const float weight = 0.5F - 0.5F * cospif(2.0F * index / points);
        frame[index] = make_float2(frame[index].x * weight, frame[index].y * weight);
    }
}

}  // namespace

cudaError_t apply_window(float2* samples, int points, int frames, cudaStream_t stream) {
    hann<<<frames, 256, 0, stream>>>(samples, points);
    return cudaGetLastError();
}
