#pragma once

#include <cuda_runtime_api.h>

// Queues a Hann window over each of `frames` runs of `points` samples.
cudaError_t apply_window(float2* samples, int points, int frames, cudaStream_t stream);
