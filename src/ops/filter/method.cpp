#include "ops/filter/method.hpp"

#include "core/powers.hpp"
#include "stream/interleaving.hpp"

namespace gpuship::filter {
namespace {

// `usual`, or less if the expected block needs less.
int64_t length_for_block(const Spec& spec, int64_t usual, int64_t least) {
    const int64_t overlap = spec.overlap();
    const int64_t needed = overlap + std::max({spec.block_frames, overlap / 8, int64_t{16}});
    return spec.block_frames == 0 ? usual
                                  : std::min(usual, power_of_two_from(std::max(needed, least)));
}

Method overlap_save(const Spec& spec, Algorithm algorithm, int64_t length, bool copies = false) {
    return {algorithm, length, aligned_hop(spec, length) * (is_paired(spec) ? 2 : 1), copies};
}

std::optional<Method> direct_method(const Spec& spec) {
    // Few enough products for each input sample, and few enough in one thread's sum to round well.
    constexpr int64_t most_products = 8;
    constexpr int64_t longest_sum = 256;
    const int64_t step = std::min(spec.decimation, spec.max_taps);
    int64_t line_threads =
        step < 4 ? 1 : power_of_two_up_to(std::min(step, std::clamp<int64_t>(step / 4, 16, 256)));
    // A block's 256 threads must leave room for neighbouring channels.
    while (line_threads * stream::channels_together(spec) > 256 &&
           2 * spec.max_taps <= longest_sum * line_threads) {
        line_threads /= 2;
    }
    // Each pair of types is a kernel, and complex taps are common only on IQ samples in float.
    const bool has_kernel =
        !spec.tap_type.is_complex || (spec.sample_type().is_complex && !spec.tap_type.is_double);
    if (!has_kernel || spec.max_taps > most_products * spec.decimation ||
        spec.max_taps > longest_sum * line_threads) {
        return std::nullopt;
    }
    // Each tile uploads the overlap again, so it should be no shorter than that.
    return Method{Algorithm::Direct, line_threads, round_up(spec.max_taps, 256)};
}

Method partitioned_method(const Spec& spec) {
    // More partitions than this would round too much, and take longer than they save.
    constexpr int64_t most_partitions = 128;
    const int64_t length = power_of_two_from(
        std::max({spec.block_frames, divide_up(spec.max_taps, most_partitions), int64_t{128}}));
    return {Algorithm::Partitioned, length, length};
}

Method cufft_method(const Spec& spec) {
    // Short transforms are limited by memory, so a wasted quarter matters more than their length.
    // Long ones must fit the card, and get by with a half.
    const int64_t overlap = spec.overlap();
    const int64_t length = length_for_block(
        spec, power_of_two_from(std::max<int64_t>(overlap * (overlap < (1 << 16) ? 4 : 2), 4096)),
        64);
    return {Algorithm::Cufft, length, length - overlap};
}

// A generated kernel may fill the shared memory, and takes five times a power of two. That can
// leave room for neighbouring channels, with at least two fifths of each transform good.
std::optional<Method> crowded_method(const Spec& spec, const transform::Limits& limits) {
    const int64_t length = 5 * power_of_two_from(divide_up(spec.overlap(), 3));
    const int64_t bytes = stream::least_channels_together(spec) * length * limits.complex().bytes();
    // Lines are padded, and a precompiled pass transforms the taps.
    if (spec.is_quick || bytes + bytes / 8 > limits.shared_bytes ||
        !transform::fit_pass(length, false, limits)) {
        return std::nullopt;
    }
    return overlap_save(spec, Algorithm::Fused, length);
}

// Overlap-save in one kernel, with transforms of `wanted` or somewhat less.
std::optional<Method> fused_method(const Spec& spec, int64_t wanted, int shared_limit) {
    // Shorter ones leave room for neighbouring channels, which pays while half of each is good.
    for (int64_t length = wanted; stream::channels_together(spec) != 1 &&
                                  length >= std::max<int64_t>(2 * spec.overlap(), 256);
         length /= 2) {
        if ((length <= 512 || length < 8 * spec.overlap()) &&
            stream::fit_channels("filter", length, spec, shared_limit)) {
            return overlap_save(spec, Algorithm::Fused, length);
        }
    }
    // One kernel beats several even where two thirds of each transform are overlap.
    for (int64_t length = wanted; length == wanted || 2 * length >= 3 * spec.max_taps;
         length /= 2) {
        if (stream::fit_channels("filter", length, spec, shared_limit)) {
            return overlap_save(spec, Algorithm::Fused, length);
        }
        if (const transform::Limits limits{spec.tap_type.is_double, shared_limit};
            transform::fit_power_of_two("filter", length, false, limits)) {
            return crowded_method(spec, limits)
                .value_or(overlap_save(spec, Algorithm::Fused, length, true));
        }
    }
    return std::nullopt;
}

Method builtin_method(const Spec& spec, int shared_limit) {
    // One kernel that mixes and transforms moves less memory than a mixed copy and a plain sum.
    const bool is_better_fused = spec.mixes && can_fuse_mixer(spec) && spec.overlap() <= 2048;
    if (const std::optional<Method> direct = direct_method(spec); direct && !is_better_fused) {
        return *direct;
    }
    // The longest with which two segments in a row keep a NaN as near as filter.h promises.
    const int64_t most_length = spec.max_taps * 9 / 2;
    const int64_t longest = std::max<int64_t>(power_of_two_up_to(most_length), 2048);
    // Half of each transform is given up where more would not fit the card, and past 8192, where a
    // multiprocessor holds only one block.
    const int64_t half_useful = std::max<int64_t>(power_of_two_from(2 * spec.overlap()), 8192);
    const bool is_tight = spec.overlap() <= 4096 || spec.overlap() > 1 << 20;
    const int64_t wanted =
        length_for_block(spec, is_tight ? std::min(longest, half_useful) : longest, 256);
    if (const std::optional<Method> fused = fused_method(spec, wanted, shared_limit)) {
        return *fused;
    }
    if (spec.block_frames != 0 && 8 * spec.block_frames <= spec.max_taps) {
        return partitioned_method(spec);
    }
    if (spec.is_quick) {
        return overlap_save(spec, Algorithm::Long, wanted);
    }
    // Generated kernels also take 5, 6 or 7 times a power of two, of which more is good.
    const int64_t step = wanted / 4;
    return overlap_save(spec, Algorithm::Long,
                        wanted == longest ? std::max(most_length / step * step, wanted) : wanted,
                        stream::channels_together(spec) != 1);
}

// A block of a few segments leaves the card idle, and waits for the slowest. Shorter ones are done
// sooner, as long as half of each is good.
std::optional<Method> short_segments(const Spec& spec, const Method& method) {
    constexpr int64_t most_samples = 16'384;
    const int64_t length = power_of_two_from(std::max<int64_t>(2 * spec.overlap(), 512));
    if (method.algorithm != Algorithm::Fused || method.copies || length >= method.length ||
        spec.block_frames == 0 || spec.block_frames > most_samples / spec.input.channels) {
        return std::nullopt;
    }
    return overlap_save(spec, Algorithm::Fused, length);
}

// A plan that expects short blocks is also ready for ones as long as its taps. Then half of each
// transform is good, which is all that a long call needs.
template <typename Choose>
Methods for_any_call(const Spec& spec, const Choose& choose) {
    Spec longer = spec;
    longer.block_frames = spec.block_frames == 0 ? 0 : std::max(spec.block_frames, spec.overlap());
    const Method usual = choose(longer);
    const Method brief = choose(spec);
    return {usual, brief == usual ? std::nullopt : std::optional(brief)};
}

}  // namespace

Methods cufft_methods(const Spec& spec) { return for_any_call(spec, cufft_method); }

Methods builtin_methods(const Spec& spec, int shared_limit) {
    Methods methods = for_any_call(
        spec, [&](const Spec& expected) { return builtin_method(expected, shared_limit); });
    if (const std::optional<Method> shorter =
            short_segments(spec, methods.brief.value_or(methods.usual))) {
        methods.brief = shorter;
    }
    if (spec.block_frames == 0 && methods.usual.algorithm == Algorithm::Long) {
        methods.brief = partitioned_method(spec);
    }
    return methods;
}

}  // namespace gpuship::filter
