#include "vkfft_module.hpp"

#include <algorithm>
#include <cstdio>

// VkFFT prints its complaints, which must not get into the JSON.
#define printf(...) fprintf(stderr, __VA_ARGS__)
#define VKFFT_BACKEND 1  // CUDA
#include <vkFFT.h>
#undef printf

namespace bench {
namespace {

void require(VkFFTResult result) {
    if (result != VKFFT_SUCCESS) {
        throw std::runtime_error("VkFFT's error " + std::to_string(result));
    }
}

// VkFFT keeps pointers to the members, and reads them at each launch.
class Application {
public:
    Application(const Shape& shape, int batch, cudaStream_t stream)
        : kind_(shape.kind), stream_(stream) {
        // This also makes the context current for VkFFT's calls of the driver.
        if (cudaFree(nullptr) != cudaSuccess || cuCtxGetDevice(&device_) != CUDA_SUCCESS) {
            throw std::runtime_error("VkFFT has no CUDA context");
        }
        VkFFTConfiguration settings{};
        settings.device = &device_;
        settings.stream = &stream_;
        settings.num_streams = 1;
        settings.FFTdim = shape.lengths.size();
        std::ranges::reverse_copy(shape.lengths, std::begin(settings.size));
        settings.numberBatches = static_cast<uint64_t>(batch);
        settings.makeForwardPlanOnly = kind_ == GPU_FFT_C2R ? 0 : 1;
        settings.makeInversePlanOnly = kind_ == GPU_FFT_C2R ? 1 : 0;
        settings.bufferSize = &bytes_;
        // The buffer itself comes with each launch, so plans that are made at once share nothing.
        settings.userTempBuffer = 1;
        settings.tempBufferSize = &work_bytes_;
        if (kind_ != GPU_FFT_C2C) {
            // VkFFT's "input" is the packed real side, in both directions.
            settings.performR2C = 1;
            settings.isInputFormatted = 1;
            settings.inverseReturnToInputBuffer = 1;
            settings.inputBufferSize = &bytes_;
            settings.inputBufferStride[0] = settings.size[0];
        }
        require(initializeVkFFT(&application_, settings));
    }
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;
    ~Application() { deleteVkFFT(&application_); }

    void* run(void* input, void* output, void* work_area) {
        complex_side_ = kind_ == GPU_FFT_R2C ? output : input;
        real_side_ = kind_ == GPU_FFT_R2C ? input : output;
        work_area_ = work_area;
        VkFFTLaunchParams launch{};
        launch.buffer = launch.outputBuffer = &complex_side_;
        launch.inputBuffer = kind_ == GPU_FFT_C2C ? &complex_side_ : &real_side_;
        launch.tempBuffer = &work_area_;
        require(VkFFTAppend(&application_, kind_ == GPU_FFT_C2R ? 1 : -1, &launch));
        return kind_ == GPU_FFT_C2C ? input : output;
    }

private:
    int32_t kind_;
    cudaStream_t stream_;
    CUdevice device_ = 0;
    uint64_t bytes_ = 8 * points;
    uint64_t work_bytes_ = VkfftModule::work_bytes;
    void* complex_side_ = nullptr;
    void* real_side_ = nullptr;
    void* work_area_ = nullptr;
    VkFFTApplication application_{};
};

VkfftModule::Plan plan(const Shape& shape, int batch, cudaStream_t stream) {
    return std::bind_front(&Application::run, std::make_shared<Application>(shape, batch, stream));
}

}  // namespace
}  // namespace bench

extern "C" const bench::VkfftModule gpuship_vkfft = {VkFFTGetVersion(), bench::plan};
