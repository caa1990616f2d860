#include "sweeps/steps.hpp"

namespace sweeps {
namespace {

template <int32_t Backend, uint32_t Flags = 0, int64_t Length = 64, uint64_t MemoryLimit = 0>
void spectrum_script(Steps& steps) {
    auto desc = sized<gpu_spectrum_desc>();
    desc.flags = Flags;
    desc.backend = Backend;
    desc.frame_length = desc.block_samples = Length;
    desc.average = 2;
    gpu_context context = steps.open(MemoryLimit);
    auto& plan = steps.hold(gpu_spectrum_destroy);
    STEP(gpu_spectrum_create(context, &desc, nullptr, 0, &plan));
    STEP(gpu_spectrum_execute(plan, &in, bytes, Length + 6, &out, bytes, 9, nullptr));
    STEP(gpu_spectrum_process(plan, &in, bytes, 3 * Length + 8, &out, bytes, 9, nullptr));
    STEP(gpu_spectrum_flush(plan, &out, bytes, 9, nullptr));
}

Execution plan_spectrum(const Setting& setting) {
    auto desc = sized<gpu_spectrum_desc>();
    desc.flags = setting.is_quick ? GPU_SPECTRUM_QUICK : 0;
    desc.backend = setting.backend;
    desc.frame_length = desc.block_samples = 30;
    desc.average = 2;
    desc.input_memory = desc.output_memory = setting.memory;
    const auto plan =
        std::make_shared<gpuship::SpectrumPlan>(gpuship::make_spectrum(setting.context, desc));
    return [=] {
        return gpu_spectrum_process(plan->get(), setting.source, bytes, 100, setting.target, bytes,
                                    9, nullptr);
    };
}

}  // namespace

Operation spectrum_operation() {
    return {{spectrum_script<GPU_BACKEND_VENDOR>,
             spectrum_script<GPU_BACKEND_BUILTIN, GPU_SPECTRUM_QUICK>,
             spectrum_script<GPU_BACKEND_BUILTIN, 0, 4, 20'000>},
            spectrum_script<GPU_BACKEND_CPU>,
            plan_spectrum};
}

}  // namespace sweeps
