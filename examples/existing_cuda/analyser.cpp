// Ordinary CUDA code. It knows gpuship in three places: the check before anything else, the words
// for a failed call, and one plan that works on the same stream and buffers as the rest.
#include "analyser.h"

#include <cublas_v2.h>
#include <cufft.h>

#include <gpuship/gpuship.hpp>
#include <vector>

#include "window.hpp"

namespace {

constexpr int points = ANALYSER_POINTS;
constexpr int frames = ANALYSER_FRAMES;
constexpr size_t frame_bytes = points * sizeof(float2);

// Every NVIDIA library's code for success is 0.
void check(int code, const char* call) {
    if (code != 0) {
        throw std::runtime_error(std::string(call) + " returned " + std::to_string(code) + ". " +
                                 gpu_last_error_message());
    }
}

template <typename Work>
const char* outcome_of(const Work& work) {
    static std::string message;
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        return (message = error.what()).c_str();
    }
}

struct Resources {
    Resources() = default;
    Resources(const Resources&) = delete;
    Resources& operator=(const Resources&) = delete;
    ~Resources() {
        if (blas != nullptr) {
            cublasDestroy(blas);
        }
        if (has_fft) {
            cufftDestroy(fft);
        }
        cudaFree(memory);
        if (stream != nullptr) {
            cudaStreamDestroy(stream);
        }
    }

    cudaStream_t stream = nullptr;
    void* memory = nullptr;
    bool has_fft = false;
    cufftHandle fft = 0;
    cublasHandle_t blas = nullptr;
};

// CUDA's own default is card 0, which need not be the one that gpu_available() vouched for.
int usable_card() {
    auto info = gpuship::sized<gpu_device_info>();
    for (int ordinal = 0; (info.flags & GPU_DEVICE_DEFAULT) == 0; ++ordinal) {
        gpuship::check(gpu_device_get_info(ordinal, &info));
    }
    return info.ordinal;
}

void transform_back(cudaStream_t stream, const float2* spectrum, float2* frame) {
    auto on_stream = gpuship::sized<gpu_context_desc>();
    on_stream.flags = GPU_CONTEXT_USE_STREAM;
    on_stream.stream = stream;
    auto desc = gpuship::sized<gpu_fft_desc>();
    desc.lengths[0] = points;
    desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
    const gpuship::FftPlan plan = gpuship::make_fft(gpuship::make_context(on_stream).get(), desc);
    gpuship::check(
        gpu_fft_execute(plan.get(), GPU_FFT_INVERSE, 1, spectrum, frame_bytes, frame, frame_bytes));
}

void run(const float* samples, float* mean) {
    if (gpu_available() == 0) {
        throw std::runtime_error(gpu_last_error_message());
    }
    check(cudaSetDevice(usable_card()), "cudaSetDevice");
    Resources own;
    check(cudaStreamCreate(&own.stream), "cudaStreamCreate");
    check(cudaMalloc(&own.memory, (frames + 2) * frame_bytes), "cudaMalloc");
    auto* const signal = static_cast<float2*>(own.memory);
    float2* const spectrum = signal + frames * points;
    float2* const weights = spectrum + points;
    const std::vector<float2> shares(frames, float2{1.0F / frames, 0});
    const auto copy = [&](void* target, const void* source, size_t bytes) {
        check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, own.stream),
              "cudaMemcpyAsync");
    };
    copy(signal, samples, frames * frame_bytes);
    copy(weights, shares.data(), frames * sizeof(float2));

    check(apply_window(signal, points, frames, own.stream), "apply_window");

    int length = points;
    check(cufftPlanMany(&own.fft, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, frames),
          "cufftPlanMany");
    own.has_fft = true;
    check(cufftSetStream(own.fft, own.stream), "cufftSetStream");
    check(cufftExecC2C(own.fft, signal, signal, CUFFT_FORWARD), "cufftExecC2C");

    const cuComplex one{1, 0};
    const cuComplex zero{0, 0};
    check(cublasCreate(&own.blas), "cublasCreate");
    check(cublasSetStream(own.blas, own.stream), "cublasSetStream");
    check(cublasCgemv(own.blas, CUBLAS_OP_N, points, frames, &one, signal, points, weights, 1,
                      &zero, spectrum, 1),
          "cublasCgemv");

    transform_back(own.stream, spectrum, signal);
    copy(mean, signal, frame_bytes);
    check(cudaStreamSynchronize(own.stream), "cudaStreamSynchronize");
}

}  // namespace

const char* analyser_cufft_version(int* major, int* minor) {
    return outcome_of([&] {
        check(cufftGetProperty(MAJOR_VERSION, major), "cufftGetProperty");
        check(cufftGetProperty(MINOR_VERSION, minor), "cufftGetProperty");
    });
}

const char* analyser_run(const float* samples, float* mean) {
    return outcome_of([&] { run(samples, mean); });
}
