#include "transform/fit.hpp"

#include "core/powers.hpp"
#include "kernels/transform/mixed_radix.hpp"
#include "kernels/transform/power_of_two.hpp"

namespace gpuship::transform {
namespace {

using kernels::Divisor;

// Memory moves in sectors, and best in whole cache lines. All of shared memory's banks together are
// also one such line wide.
constexpr int sector_bytes = 32;
constexpr int line_bytes = 128;

// With more than this for a block, a multiprocessor has too few to keep memory busy.
constexpr int roomy_shared_bytes = 72 * kibibyte;

// The prime factors, largest first, or none if one of them has no butterfly.
std::vector<int> small_factors(int64_t length) {
    std::vector<int> factors;
    for (const int prime : {13, 11, 7, 5, 3, 2}) {
        for (; length % prime == 0; length /= prime) {
            factors.push_back(prime);
        }
    }
    return length == 1 ? factors : std::vector<int>{};
}

// The fewest radices up to `largest` whose product is `length`, and of those the most even.
std::vector<int> best_radices(int length, int largest, bool is_double) {
    if (length <= largest && kernels::has_radix(is_double, length)) {
        return {length};
    }
    std::vector<int> best;
    for (int radix = largest; radix > 1; --radix) {
        if (length % radix != 0 || !kernels::has_radix(is_double, radix)) {
            continue;
        }
        std::vector<int> rest = best_radices(length / radix, radix, is_double);
        if (!rest.empty() && (best.empty() || rest.size() + 1 < best.size() ||
                              (rest.size() + 1 == best.size() && rest.back() > best.back()))) {
            rest.insert(rest.begin(), radix);
            best = std::move(rest);
        }
    }
    return best;
}

// The lines for a block of columns: enough for a cache line if `fits` allows, and at least a
// sector.
template <typename Fits>
int column_count(int element_bytes, int line_shared_bytes, const Fits& fits) {
    int lines = line_bytes / element_bytes;
    if (lines * line_shared_bytes > roomy_shared_bytes) {
        lines /= 2;
    }
    while (lines * element_bytes > sector_bytes && !fits(lines)) {
        lines /= 2;
    }
    return lines;
}

// For `least_lines`, where as many columns as suit the card will do.
constexpr int any_columns = 0;

int most_threads_of(const Limits& limits) {
    return limits.is_double ? kernels::PowerOfTwo<double>::most_threads
                            : kernels::PowerOfTwo<float>::most_threads;
}

constexpr int held = kernels::PowerOfTwo<float>::held;

std::optional<Fit> fit_kernel(std::string_view stem, int length, int least_lines,
                              const Limits& limits) {
    const bool columns = least_lines != 1;
    constexpr int least_threads = 128;
    const auto element_bytes = static_cast<int>(limits.complex().bytes());
    const int line_threads = length / held;
    const auto pitch_for = [&](int lines) {
        // The threads that go to the banks together must fall in different ones.
        const int banks = line_bytes / element_bytes;
        const int padded = length + line_threads;
        return columns ? static_cast<int>(round_up(padded, banks)) + std::max(banks / lines, 1)
                       : padded;
    };
    const auto fits = [&](int lines) {
        return lines * line_threads <= most_threads_of(limits) &&
               lines * pitch_for(lines) * element_bytes <= limits.shared_bytes;
    };
    const int lines = std::max(least_lines == any_columns
                                   ? column_count(element_bytes, length * element_bytes, fits)
                                   : least_lines,
                               least_threads / line_threads);
    if (!fits(lines)) {
        return std::nullopt;
    }
    Fit fit{device::kernel_name(stem, {limits.complex().as_real()}),
            length,
            {},
            false,
            {Divisor::of(line_threads), Divisor::of(lines), pitch_for(lines)},
            lines * pitch_for(lines) * element_bytes};
    for (int rest = length; rest > 1; rest /= fit.radices.back()) {
        fit.radices.push_back(std::min(rest, held));
    }
    return fit;
}

std::optional<Fit> fit_mixed(int length, bool columns, const Limits& limits) {
    constexpr int most_threads = kernels::MixedRadix<float>::most_threads;
    constexpr int usual_threads = 128;
    if (!is_smooth(length)) {
        return std::nullopt;
    }
    std::vector<int> radices = best_radices(length, kernels::largest_radix, limits.is_double);
    // One round of the threads does every stage, but for those of a much smaller radix.
    int line_threads = 1;
    for (const int radix : radices) {
        line_threads = 2 * radix >= radices.front() ? length / radix : line_threads;
    }
    // The first stage's writes are its radix apart, and meet in a bank for each two in that.
    std::iter_swap(radices.begin(), std::ranges::min_element(radices, {}, bits_of));

    const auto element_bytes = static_cast<int>(limits.complex().bytes());
    const int pitch = length | 1;
    const int bytes = std::min(static_cast<int>(radices.size()) - 1, 2) * pitch * element_bytes;
    const auto fits = [&](int lines) {
        return lines * bytes <= std::min(limits.shared_bytes, 3 * roomy_shared_bytes / 2);
    };
    const int least_lines = columns ? column_count(element_bytes, bytes, fits) : 1;
    if (!fits(least_lines)) {
        return std::nullopt;
    }
    line_threads = static_cast<int>(
        divide_up(line_threads, divide_up(line_threads, most_threads / least_lines)));
    int lines = least_lines;
    while ((lines + least_lines) * line_threads <= usual_threads && fits(lines + least_lines)) {
        lines += least_lines;
    }
    return Fit{device::kernel_name("mixed", {limits.complex().as_real()}),
               length,
               std::move(radices),
               true,
               {Divisor::of(line_threads), Divisor::of(lines), pitch},
               lines * bytes};
}

// No block of any card holds more.
constexpr int64_t longest_fit = 1 << 14;

}  // namespace

bool is_smooth(int64_t length) { return length == 1 || !small_factors(length).empty(); }

std::optional<Fit> fit_power_of_two(std::string_view stem, int64_t length, bool columns,
                                    const Limits& limits) {
    return fit_lines(stem, length, columns ? any_columns : 1, limits);
}

std::optional<Fit> fit_lines(std::string_view stem, int64_t length, int64_t lines,
                             const Limits& limits) {
    if (!is_power_of_two(length) || length < 2 * held || length > held * most_threads_of(limits)) {
        return std::nullopt;
    }
    return fit_kernel(stem, static_cast<int>(length), static_cast<int>(lines), limits);
}

std::optional<Fit> fit_pass(int64_t length, bool columns, const Limits& limits) {
    std::optional<Fit> fit = fit_power_of_two("pass", length, columns, limits);
    return fit || length > longest_fit ? fit : fit_mixed(static_cast<int>(length), columns, limits);
}

std::vector<int64_t> split_length(int64_t length, size_t least_passes, const Limits& limits) {
    constexpr size_t most_passes = 4;
    constexpr int64_t longest_column = 1024;
    const std::vector<int> factors = small_factors(length);
    for (size_t passes = least_passes; passes <= std::min(most_passes, factors.size()); ++passes) {
        std::vector<int64_t> lengths(passes, 1);
        for (const int factor : factors) {
            *std::ranges::min_element(lengths) *= factor;
        }
        if (std::ranges::all_of(lengths, [&](int64_t part) {
                return part <= longest_column && fit_pass(part, true, limits);
            })) {
            return lengths;
        }
    }
    return {};
}

}  // namespace gpuship::transform
