#include "signal/filter_method.hpp"

#include "fft/fit.hpp"
#include "runtime/powers.hpp"

namespace gpuship::signal {
namespace {

// `usual`, or less if the expected block needs less.
int64_t length_for_block(const FilterSpec& spec, int64_t usual, int64_t least) {
    const int64_t overlap = spec.overlap();
    // A longer call than the expected block must still advance by a fair part of each transform.
    const int64_t needed = overlap + std::max({spec.block_frames, overlap / 8, int64_t{16}});
    return spec.block_frames == 0 ? usual
                                  : std::min(usual, power_of_two_from(std::max(needed, least)));
}

FilterMethod overlap_save(const FilterSpec& spec, FilterKind kind, int64_t length) {
    return {kind, length, aligned_hop(spec, length) * (is_paired(spec) ? 2 : 1)};
}

std::optional<FilterMethod> direct_method(const FilterSpec& spec) {
    // Few enough products for each input sample, and few enough in one thread's sum to round well.
    constexpr int64_t most_products = 8;
    constexpr int64_t longest_sum = 256;
    const int64_t step = std::min(spec.decimation, spec.max_taps);
    const int64_t lanes =
        step < 4 ? 1 : power_of_two_up_to(std::min(step, std::clamp<int64_t>(step / 4, 16, 256)));
    // Each pair of types is a kernel, and complex taps are common only on IQ samples in float.
    const bool has_kernel = !spec.tap_type.is_complex ||
                            (spec.sample_type.value.is_complex && !spec.tap_type.is_double);
    if (!has_kernel || spec.max_taps > most_products * spec.decimation ||
        spec.max_taps > longest_sum * lanes) {
        return std::nullopt;
    }
    // Each tile uploads the overlap again, so it should be no shorter than that.
    return FilterMethod{FilterKind::Direct, lanes, round_up(spec.max_taps, 256)};
}

FilterMethod partitioned_method(const FilterSpec& spec) {
    // More partitions than this would round too much, and take longer than they save.
    constexpr int64_t most_partitions = 128;
    const int64_t length = power_of_two_from(
        std::max({spec.block_frames, divide_up(spec.max_taps, most_partitions), int64_t{128}}));
    return {FilterKind::Partitioned, length, length};
}

}  // namespace

FilterMethod cufft_method(const FilterSpec& spec) {
    // Short transforms are limited by memory, so a wasted quarter matters more than their length.
    // Long ones must fit the card, and get by with a half.
    const int64_t overlap = spec.overlap();
    const int64_t length = length_for_block(
        spec, power_of_two_from(std::max<int64_t>(overlap * (overlap < (1 << 16) ? 4 : 2), 4096)),
        64);
    return {FilterKind::Cufft, length, length - overlap};
}

FilterMethods builtin_methods(const FilterSpec& spec, int shared_limit) {
    if (const std::optional<FilterMethod> direct = direct_method(spec)) {
        return {*direct, {}};
    }
    // The longest with which two segments in a row keep a NaN as near as filter.h promises.
    const int64_t longest = std::max<int64_t>(power_of_two_up_to(spec.max_taps * 9 / 2), 2048);
    // Half of each transform is given up where more would not fit the card, and past 8192, where a
    // multiprocessor holds only one block.
    const int64_t half_useful = std::max<int64_t>(power_of_two_from(2 * spec.overlap()), 8192);
    const bool is_tight = spec.overlap() <= 4096 || spec.overlap() > 1 << 20;
    // A few lines leave the card idle whatever their length, and 2048 has the quickest kernel.
    const int64_t wanted = length_for_block(
        spec, is_tight ? std::min(longest, half_useful) : longest, spec.channels <= 2 ? 2048 : 256);
    const fft::Limits limits{spec.tap_type.is_double, shared_limit};
    // One kernel beats several even where two thirds of each transform are overlap.
    for (int64_t length = wanted; length == wanted || 2 * length >= 3 * spec.max_taps;
         length /= 2) {
        if (fft::fit_tuned("filter", length, false, limits)) {
            return {overlap_save(spec, FilterKind::Fused, length), {}};
        }
    }
    if (spec.block_frames != 0 && 8 * spec.block_frames <= spec.max_taps) {
        return {partitioned_method(spec), {}};
    }
    return {overlap_save(spec, FilterKind::Long, wanted),
            spec.block_frames == 0 ? std::optional(partitioned_method(spec)) : std::nullopt};
}

}  // namespace gpuship::signal
