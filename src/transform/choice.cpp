#include "transform/choice.hpp"

#include <span>

#include "core/powers.hpp"
#include "transform/cufft_ladder.hpp"
#include "transform/fit.hpp"
#include "transform/widened_engine.hpp"

namespace gpuship::transform {
namespace {

// For a forward transform of one dimension.
bool wins_at(int64_t length, bool is_real, const Limits& limits) {
    if (is_power_of_two(length)) {
        // cuFFT is ahead where it needs fewer passes: lengths that it fits in a block and we do
        // not, long real ones, and the very longest.
        return is_real
                   ? length <= 8192 && fit_power_of_two("real_forward", length / 2, false, limits)
               : length <= 32768 ? fit_power_of_two("pass", length, false, limits).has_value()
                                 : length <= (1 << 19);
    }
    // cuFFT has a kernel for each short smooth length, but splits those near a second of audio
    // badly.
    return is_smooth(length) ? !limits.is_double && length > 32768 && length < 65536
                             : length / (is_real ? 2 : 1) > 32;
}

}  // namespace

bool prefers_cufft(const Spec& spec, int shared_limit) {
    // Transfers would hide any difference, and the built-in kernels are ready far sooner.
    if (spec.input.memory == device::Memory::Host || spec.output.memory == device::Memory::Host) {
        return false;
    }
    const std::span lengths(spec.lengths.data(), spec.rank);
    if (planning_ends_captures(lengths) || cufft_mixes_items(spec, spec.max_batch())) {
        return false;
    }
    if (std::ranges::min(lengths) < 32 || (spec.is_real() && lengths.back() % 2 != 0)) {
        return true;
    }
    // On cuFFT, complex-to-real input has to be copied first.
    if (!spec.output_type.is_complex) {
        return false;
    }
    return spec.rank == 1
               ? !wins_at(spec.points, spec.is_real(), {spec.input_type.is_double, shared_limit})
               : !std::ranges::all_of(lengths, is_smooth);
}

}  // namespace gpuship::transform
