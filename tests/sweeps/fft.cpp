#include "sweeps/steps.hpp"

namespace sweeps {
namespace {

template <int32_t Backend, int64_t Length, uint32_t Flags = 0>
void fft_script(Steps& steps) {
    gpu_fft_desc desc = small_fft(Length);
    desc.flags = Flags;
    desc.backend = Backend;
    desc.kind = GPU_FFT_C2R;
    desc.max_batch = 30;
    gpu_context context = steps.open(10'000);
    auto& plan = steps.hold(gpu_fft_destroy);
    STEP(gpu_fft_create(context, &desc, &plan));
    STEP(gpu_fft_execute(plan, GPU_FFT_INVERSE, 29, &in, bytes, &out, bytes));
}

template <int64_t Length, uint32_t Flags>
void lent_script(Steps& steps) {
    gpu_fft_desc desc = small_fft(Length);
    desc.backend = GPU_BACKEND_BUILTIN;
    desc.flags = Flags | GPU_FFT_CALLERS_WORKSPACE | GPU_FFT_ANY_BUFFERS;
    desc.kind = GPU_FFT_R2C;
    desc.max_batch = 3;
    desc.input_distance = Length;
    desc.input_memory = desc.output_memory = GPU_MEMORY_DEVICE;
    gpu_context context = steps.open();
    auto& plan = steps.hold(gpu_fft_destroy);
    void*& signal = steps.hold(gpu_free);
    void*& workspace = steps.hold(gpu_free);
    STEP(gpu_fft_create(context, &desc, &plan));
    STEP(gpu_device_alloc(context, bytes, &signal));
    STEP(gpu_device_alloc(context, bytes, &workspace));
    STEP(gpu_fft_set_workspace(plan, workspace, bytes));
    STEP(gpu_context_set_stream(context, nullptr));
    STEP(gpu_fft_execute(plan, GPU_FFT_FORWARD, 3, signal, bytes, signal, bytes));
}

void measured_script(Steps& steps) {
    gpu_fft_desc desc = small_fft(2);
    desc.backend = GPU_BACKEND_BUILTIN;
    desc.flags = GPU_FFT_MEASURE;
    gpu_context context = steps.open();
    auto& plan = steps.hold(gpu_fft_destroy);
    STEP(gpu_fft_create(context, &desc, &plan));
    STEP(gpu_fft_execute(plan, GPU_FFT_FORWARD, 1, &in, bytes, &out, bytes));
}

Execution plan_fft(const Setting& setting) {
    gpu_fft_desc desc = small_fft(15);
    desc.flags = setting.is_quick ? GPU_FFT_QUICK : 0;
    desc.backend = setting.backend;
    desc.max_batch = 9;
    desc.input_memory = desc.output_memory = setting.memory;
    const auto plan = std::make_shared<gpuship::FftPlan>(gpuship::make_fft(setting.context, desc));
    return [=] {
        return gpu_fft_execute(plan->get(), GPU_FFT_INVERSE, 7, setting.source, bytes,
                               setting.target, bytes);
    };
}

}  // namespace

void new_shape_script(Steps& steps) {
    gpu_fft_desc desc = small_fft(2);
    desc.backend = GPU_BACKEND_BUILTIN;
    desc.max_batch = 2;
    desc.input_distance = 48 + 32 * shape_number;
    desc.input_memory = GPU_MEMORY_DEVICE;
    gpu_context context = steps.open();
    auto& plan = steps.hold(gpu_fft_destroy);
    STEP(gpu_fft_create(context, &desc, &plan));
}

Operation fft_operation() {
    return {{fft_script<GPU_BACKEND_VENDOR, 15>, fft_script<GPU_BACKEND_BUILTIN, 17, GPU_FFT_QUICK>,
             fft_script<GPU_BACKEND_BUILTIN, 6>, measured_script, lent_script<15, GPU_FFT_QUICK>,
             lent_script<3, 0>},
            fft_script<GPU_BACKEND_CPU, 17>,
            plan_fft};
}

}  // namespace sweeps
