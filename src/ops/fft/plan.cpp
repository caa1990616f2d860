#include "ops/fft/plan.hpp"

#include <gpuship/start.h>

#include "core/overlap.hpp"

namespace gpuship::fft {
namespace {

constexpr auto candidates = std::to_array<plan::Candidate<Backend, const Spec&>>({
    {GPU_BACKEND_BUILTIN, 0, make_builtin_backend},
    {GPU_BACKEND_VENDOR, GPU_FEATURE_FFT, make_cufft_backend},
    {GPU_BACKEND_CPU, 0, make_cpu_backend},
});

}  // namespace

void usual_call(Backend& backend, const Spec& spec, plan::Scratch& scratch, bool /*is_first*/,
                driver::Stream stream) {
    backend.run(!spec.output_type.is_complex, scratch.array(0, spec.input.shape),
                scratch.array(1, spec.output.shape), stream);
}

Plan::Plan(std::shared_ptr<device::Context> owner, const gpu_fft_desc& desc)
    : Routed(std::move(owner)), spec_(read_spec(desc)) {
    choose(candidates, spec_);
}

void Plan::execute(int32_t direction, int64_t batch, const device::CallerBuffer& input,
                   const device::CallerBuffer& output) {
    const bool inverse =
        one_of("direction", direction, {GPU_FFT_FORWARD, GPU_FFT_INVERSE}) == GPU_FFT_INVERSE;
    if (spec_.is_real() && inverse != spec_.input_type.is_complex) {
        refuse(
            "direction must be GPU_FFT_FORWARD for GPU_FFT_R2C, and GPU_FFT_INVERSE for "
            "GPU_FFT_C2R");
    }
    in_range("batch", batch, 0, spec_.max_batch());
    if (batch != 0 && spec_.in_place && input.data != output.data) {
        refuse("input and output must be the same pointer in a plan with GPU_FFT_IN_PLACE");
    }
    const auto can_replay = [&] {
        return spec_.input.memory == device::Memory::Device &&
               spec_.output.memory == device::Memory::Device && is_on_card();
    };
    context().execute_or_capture(can_replay, [&] {
        const transform::Spec& layouts =
            spec_.at_one_address && input.data == output.data ? *spec_.at_one_address : spec_;
        const auto source =
            check(input, layouts.input.memory, layouts.input.shape.with_batch(batch));
        const auto target =
            check(output, layouts.output.memory, layouts.output.shape.with_batch(batch));
        if (!layouts.in_place && device::overlap(source, target) &&
            !(spec_.takes_any_buffers() &&
              take_turns(source.shape, target.shape, target.data - source.data))) {
            refuse("input and output overlap");
        }
        backend().run(inverse, source, target, context().stream());
    });
}

void Plan::set_workspace(const device::CallerBuffer& workspace) {
    if (!spec_.has_callers_workspace) {
        refuse("plan was not made with GPU_FFT_CALLERS_WORKSPACE");
    }
    const uint64_t needed = workspace.data == nullptr ? 0 : backend().info().workspace_bytes;
    context().adjust([&] {
        backend().set_workspace(
            check(workspace, device::Memory::Device, Strided::flat(static_cast<int64_t>(needed), 1))
                .data);
    });
}

device::CheckedView Plan::check(const device::CallerBuffer& buffer, device::Memory memory,
                                const Strided& shape) const {
    return spec_.takes_any_buffers()
               ? device::check_reachable(context().device(), buffer, shape, spec_.alignment())
               : device::check_buffer(context().card(), buffer, memory, shape, spec_.alignment());
}

}  // namespace gpuship::fft
