// It is built with and without CUDA_API_PER_THREAD_DEFAULT_STREAM, which renames some of its calls.
#include <cuda.h>

#include "common.hpp"
#include "squares.hpp"

int main() {
    if (const CUresult code = cuInit(0); code != CUDA_SUCCESS) {
        const char* text = nullptr;
        cuGetErrorString(code, &text);
        std::printf("cuInit returned %d: %s\n", code, text);
        return 1;
    }
    CUdevice device = 0;
    CUcontext context = nullptr;
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    CHECK(cuModuleLoadData(&module, squares_ptx));
    CHECK(cuModuleGetFunction(&kernel, module, "squares"));
    std::vector<int> squares(256);
    CUdeviceptr memory = 0;
    CHECK(cuMemAlloc(&memory, squares.size() * sizeof(int)));
    void* argument = &memory;
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, 256, 1, 1, 0, nullptr, &argument, nullptr));
    CHECK(cuMemcpyDtoH(squares.data(), memory, squares.size() * sizeof(int)));
    CHECK(squares[255] - 255 * 255);
    show("squares", squares);
    CHECK(cuDevicePrimaryCtxRelease(device));
}
