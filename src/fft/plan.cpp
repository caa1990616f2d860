#include "fft/plan.hpp"

#include <gpuship/start.h>

#include "runtime/plan.hpp"

namespace gpuship::fft {

using runtime::View;

Plan::Plan(std::shared_ptr<runtime::Context> context, const gpu_fft_desc& desc)
    : context_(std::move(context)), spec_(read_spec(desc)) {
    context_->plan(GPU_FEATURE_FFT, [&] {
        runtime::fit_in_memory(CufftBackend::largest_piece(*context_, spec_), [&](int64_t size,
                                                                                  int64_t slots) {
            // Even pieces keep real items of odd length aligned for cuFFT.
            const int64_t piece = size == 1 || size == spec_.max_batch() ? size : size - size % 2;
            runtime::BatchLanes lanes(*context_, spec_.input, spec_.output, piece, slots);
            backend_ = {*context_, spec_, piece};
            lanes_ = std::move(lanes);
        });
    });
}

void Plan::execute(int32_t direction, int64_t batch, const runtime::Buffer& input,
                   const runtime::Buffer& output) {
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
    context_->execute([&] {
        const auto check = [&](const runtime::Buffer& buffer, const View& side) {
            return runtime::check_buffer(context_->device(), buffer, side.memory,
                                         side.shape.with_batch(batch),
                                         spec_.input_type.as_complex().bytes());
        };
        const auto source = check(input, spec_.input);
        const auto target = check(output, spec_.output);
        if (!spec_.in_place) {
            runtime::check_apart(source, target);
        }
        lanes_.run(*context_, source, target, [&](const View& from, const View& to) {
            backend_.run(spec_, inverse, from, to, context_->stream());
        });
    });
}

gpu_plan_info Plan::info() const {
    return runtime::vendor_plan_info(lanes_.bytes() + backend_.bytes(), lanes_.piece());
}

}  // namespace gpuship::fft
