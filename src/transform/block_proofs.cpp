#include "transform/block_proofs.hpp"

#include "kernels/transform/pass.hpp"
#include "kernels/transform/real.hpp"
#include "transform/line_trial.hpp"

namespace gpuship::transform {
namespace {

template <typename Real>
void try_rows(LineTrial<Real>& trial, bool inverse) {
    trial.fill_roots(trial.on_host(trial.roots), trial.length / 2, 2 * trial.length);
    trial.launch(
        kernels::RowArguments{trial.on_card(0), trial.on_card(trial.results), 0, trial.pitch,
                              trial.stages(), trial.on_card(trial.roots), trial.scale, trial.lines},
        trial.lines);
    const CpuLine<Real> reference(trial.length, false);
    if (inverse) {
        reference.inverse(trial.on_host(0), trial.on_host(trial.results));
        trial.scale_all(trial.on_host(trial.results), trial.length, trial.scale);
    } else {
        reference.forward(trial.on_host(0), trial.on_host(trial.results), trial.scale);
    }
    trial.repeat_result(inverse ? trial.length : trial.pitch);
}

template <typename Real>
kernels::PassArguments pass_of(const LineTrial<Real>& trial, int32_t twist, double scale) {
    kernels::PassArguments arguments{
        trial.on_card(0), trial.on_card(trial.results), {}, trial.stages(), {}};
    arguments.lines.steps[0] = {0, trial.pitch, twist};
    arguments.lines.count = trial.lines;
    arguments.target_columns = 1;
    arguments.scale = scale;
    return arguments;
}

// A second line is twisted by the roots of its own length, which shifts its bins by one.
template <typename Real>
void try_pass(LineTrial<Real>& trial) {
    kernels::PassArguments arguments = pass_of(trial, 1, trial.scale);
    if (trial.lines == 2) {
        trial.fill_roots(trial.on_host(trial.factors), trial.length, trial.length);
        *trial.on_host(trial.length) = {};
        arguments.roots = {trial.on_card(trial.factors), trial.on_card(trial.length), 0};
        arguments.twisting = kernels::Twisting::Before;
    }
    trial.launch(arguments, trial.lines);
    std::complex<Real>* const bins = trial.on_host(trial.results);
    CpuLine<Real>(trial.length, true).forward(trial.on_host(0), bins, trial.scale);
    if (trial.lines == 2) {
        std::rotate_copy(bins, bins + 1, bins + trial.length, bins + trial.pitch);
    }
}

template <typename Real>
void try_convolution(LineTrial<Real>& trial) {
    trial.scale_all(trial.on_host(trial.factors), trial.length, trial.scale * trial.scale);
    trial.launch(kernels::ConvolveArguments{pass_of(trial, 0, 1), trial.on_card(trial.factors),
                                            nullptr, static_cast<int32_t>(trial.length)},
                 trial.lines);
    trial.convolve(trial.on_host(trial.results));
    trial.repeat_result(trial.length);
}

}  // namespace

bool prove_pass(const BlockKernel& kernel) {
    return passes(kernel, {}, [](auto& trial) { try_pass(trial); });
}

bool prove_real_forward(const BlockKernel& kernel) {
    return passes(kernel, {.roots = true}, [](auto& trial) { try_rows(trial, false); });
}

bool prove_real_inverse(const BlockKernel& kernel) {
    return passes(kernel, {.roots = true}, [](auto& trial) { try_rows(trial, true); });
}

bool prove_convolution(const BlockKernel& kernel) {
    return passes(kernel, {.factors = true}, [](auto& trial) { try_convolution(trial); });
}

}  // namespace gpuship::transform
