// Replaces cudart's two calls in test builds. The real cudart works only with a genuine driver, so
// these ask the driver API the same two questions.
#include <cuda.h>
#include <cuda_runtime_api.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

// gpuship has loaded the driver by now, if there is one.
template <typename Function>
Function driver_function(const char* name) {
#ifdef _WIN32
    HMODULE module = GetModuleHandleW(L"nvcuda.dll");
    void* address =
        module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, name));
#else
    void* module = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void* address = module == nullptr ? nullptr : dlsym(module, name);
#endif
    return reinterpret_cast<Function>(address);
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
    *version = 0;
    const auto get = driver_function<decltype(&cuDriverGetVersion)>("cuDriverGetVersion");
    return get == nullptr ? cudaSuccess : static_cast<cudaError_t>(get(version));
}

cudaError_t cudaGetDeviceCount(int* count) {
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || version / 1000 < CUDART_VERSION / 1000) {
        return cudaErrorInsufficientDriver;
    }
    const CUresult started = driver_function<decltype(&cuInit)>("cuInit")(0);
    return static_cast<cudaError_t>(
        started != CUDA_SUCCESS
            ? started
            : driver_function<decltype(&cuDeviceGetCount)>("cuDeviceGetCount")(count));
}
