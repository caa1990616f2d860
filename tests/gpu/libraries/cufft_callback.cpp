// A load callback, for which cuFFT itself opens NVRTC and nvJitLink.
#include <cufftXt.h>

#include "compile.hpp"

int main() {
    constexpr int length = 1024;
    const std::vector<char> callback = compile(
        "__device__ float2 doubled(void* in, unsigned long long at, void*, void*) {"
        "  float2 x = static_cast<float2*>(in)[at]; x.x *= 2; x.y *= 2; return x; }",
        true);
    cufftHandle plan = 0;
    size_t size = 0;
    CHECK(cufftCreate(&plan));
    CHECK(cufftXtSetJITCallback(plan, "doubled", callback.data(), callback.size(),
                                CUFFT_CB_LD_COMPLEX, nullptr));
    CHECK(cufftMakePlan1d(plan, length, CUFFT_C2C, 1, &size));
    cufftComplex* data = upload(std::vector<cufftComplex>(length, {1, 0}));
    CHECK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    const std::vector<cufftComplex> bins = download(data, length);
    CHECK(static_cast<int>(bins[0].x) - 2 * length);
    show("bins", bins);
    CHECK(cufftDestroy(plan));
}
