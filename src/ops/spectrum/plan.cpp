#include "ops/spectrum/plan.hpp"

#include <gpuship/start.h>

#include "cpu/buffer.hpp"

namespace gpuship::spectrum {
namespace {

constexpr auto candidates = std::to_array<plan::Candidate<Backend, const Spec&, Window&>>({
    {GPU_BACKEND_BUILTIN, 0, make_builtin_backend},
    {GPU_BACKEND_VENDOR, GPU_FEATURE_FFT, make_cufft_backend},
    {GPU_BACKEND_CPU, 0, make_cpu_backend},
});

}  // namespace

void usual_call(Backend& backend, const Spec& spec, plan::Scratch& scratch, bool /*is_first*/,
                driver::Stream stream) {
    // As many frames as the usual block of a stream completes.
    const Frames frames{0, spec.usual_frames(), spec.average};
    backend.run(
        stream::scratch_job(spec, scratch, frames.count * spec.hop, frames.produced(), stream),
        frames);
}

Plan::Plan(std::shared_ptr<device::Context> owner, const gpu_spectrum_desc& desc,
           const device::CallerBuffer& window)
    : stream::Plan<Backend, Spec>(std::move(owner), read_spec(desc)) {
    device::View custom;
    if (spec().window == GPU_WINDOW_CUSTOM) {
        context().run([&] {
            custom = device::check_coefficients(
                context().card(), window, device::Memory::Host,
                Strided::flat(spec().frame_length, spec().output_type().as_real().bytes()),
                spec().output_type().as_real());
        });
    } else if (window.data != nullptr) {
        refuse("window is given, but desc->window is not GPU_WINDOW_CUSTOM");
    }
    if (context().card() == nullptr) {
        // The history alone, before any time is spent on the window.
        cpu::require_memory(static_cast<double>(spec().input.channels * spec().frame_length *
                                                spec().input.type.value.bytes()));
    }
    Window factors(spec(), custom);
    choose(candidates, spec(), factors);
}

}  // namespace gpuship::spectrum
