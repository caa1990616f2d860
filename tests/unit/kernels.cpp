// The arithmetic of the built-in kernels, and how they are fitted to cards.
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/transform/butterflies.hpp"
#include "ops/filter/method.hpp"
#include "support/checks.hpp"
#include "transform/fit.hpp"

using namespace gpuship;

TEST_CASE("division by a multiplication is exact to the end of its range") {
    int wrong = 0;
    for (const int divisor : {1, 2, 3, 7, 641, 4096, 44'100, 65'537, 1 << 30, INT32_MAX}) {
        const int top = INT32_MAX / divisor * divisor;
        for (const int number : {0, 1, divisor - 1, divisor, top - 1, top, INT32_MAX}) {
            int quotient = number;
            const int remainder = take(quotient, kernels::Divisor::of(divisor));
            wrong += quotient != number / divisor || remainder != number % divisor ? 1 : 0;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("roots of unity are good to the last bits of a double") {
    long double worst = 0;
    for (const int64_t order : {int64_t{1}, int64_t{13}, int64_t{4096}, (int64_t{1} << 32) - 2}) {
        for (int64_t k = 0; k < order; k += order / 4096 + 1) {
            const long double angle = -2 * std::numbers::pi_v<long double> * k / order;
            const kernels::Complex128 root = kernels::unit_root(k, order);
            worst =
                std::max(worst, std::hypot(root.re - std::cos(angle), root.im - std::sin(angle)));
        }
    }
    // Where long double is double, the oracle's own angle is the larger error.
    CHECK(worst < (std::numeric_limits<long double>::digits > 53 ? 3e-16 : 2e-15));
}

TEST_CASE("every smooth length is made of passes that fit the card") {
    std::vector<int64_t> lengths = {44'100, 48'000, 1 << 24, 1 << 30, 815'730'721, 1'162'261'467};
    for (int64_t length = 1; length <= 17'000; length += length < 600 ? 1 : 20) {
        lengths.push_back(length);
    }
    std::erase_if(lengths, [](int64_t length) { return !transform::is_smooth(length); });
    for (const int shared_bytes : {48 * 1024, 99 * 1024, 227 * 1024}) {
        for (const int64_t length : lengths) {
            CAPTURE(length);
            const transform::Limits limits{length % 3 == 0, shared_bytes};
            const bool is_short = transform::fit_pass(length, false, limits).has_value();
            const auto parts =
                is_short ? std::vector{length} : transform::split_length(length, 2, limits);
            // The largest with only large factors are left to Bluestein.
            REQUIRE((!parts.empty() || length > 1 << 29));
            int64_t product = parts.empty() ? length : 1;
            for (const int64_t part : parts) {
                const transform::Fit fit = transform::fit_pass(part, !is_short, limits).value();
                REQUIRE(fit.shared_bytes <= shared_bytes);
                REQUIRE(fit.seating.line_threads.value * fit.seating.lines.value <= 1024);
                product *=
                    std::accumulate(fit.radices.begin(), fit.radices.end(), 1, std::multiplies());
            }
            REQUIRE(product == length);
        }
    }
}

TEST_CASE("a filter copies interleaved channels only if a block has no room for several") {
    const auto method = [](int32_t type, int32_t channels, int64_t taps, int kibibytes,
                           bool is_quick = false) {
        auto desc = testing::sized<gpu_filter_desc>();
        desc.sample_type = type;
        desc.channels = channels;
        desc.channel_layout = GPU_CHANNELS_INTERLEAVED;
        filter::Spec spec = filter::read_spec(desc, taps);
        spec.is_quick = is_quick;
        return filter::builtin_methods(spec, kibibytes * 1024).usual;
    };
    CHECK(!method(GPU_FLOAT32, 8, 1500, 99).copies);
    CHECK(method(GPU_FLOAT32, 8, 1500, 99, true).copies);
    CHECK(method(GPU_FLOAT32, 64, 1500, 99).copies);
    CHECK(!method(GPU_FLOAT32, 64, 1500, 227).copies);

    for (const int32_t type : {GPU_FLOAT32, GPU_FLOAT64, GPU_COMPLEX64, GPU_COMPLEX128}) {
        for (const int kibibytes : {48, 64, 99, 163, 227}) {
            for (int64_t taps = 9; taps <= 20'000; taps += taps / 20 + 1) {
                const filter::Method found = method(type, 6, taps, kibibytes);
                const transform::Limits limits{type == GPU_FLOAT64 || type == GPU_COMPLEX128,
                                               kibibytes * 1024};
                // The taps can be transformed, and a NaN stays as near as filter.h says.
                REQUIRE((found.algorithm != filter::Algorithm::Fused ||
                         transform::fit_pass(found.length, false, limits)));
                REQUIRE(found.length + found.unit / 2 <= std::max<int64_t>(4096, 8 * taps));
            }
        }
    }
}

TEST_CASE("a filter's method follows its taps and its blocks and the card") {
    using filter::Algorithm;
    const auto methods = [](int64_t taps, int64_t decimation, int64_t block, int kibibytes) {
        auto desc = testing::sized<gpu_filter_desc>();
        desc.decimation = decimation;
        desc.block_frames = block;
        return filter::builtin_methods(filter::read_spec(desc, taps), kibibytes * 1024);
    };
    CHECK(methods(8, 1, 0, 48).usual.algorithm == Algorithm::Direct);
    CHECK(methods(511, 64, 0, 48).usual.algorithm == Algorithm::Direct);
    CHECK(methods(511, 2, 0, 48).usual.algorithm == Algorithm::Fused);
    CHECK(methods(4095, 1, 0, 99).usual.algorithm == Algorithm::Fused);
    CHECK(methods(4095, 1, 0, 48).usual.algorithm == Algorithm::Long);
    CHECK(methods(112'561, 1, 256, 227).brief.value_or(filter::Method{}).algorithm ==
          Algorithm::Partitioned);
    CHECK(methods(112'561, 1, 0, 227).brief.has_value());

    // Whatever the hint, nearly half of each transform of a long call is good.
    for (int64_t taps = 9; taps <= 1 << 22; taps += taps / 9 + 1) {
        for (const int64_t block : {1, 64, 1000, 100'000}) {
            const filter::Method method = methods(taps, 1, block, 48).usual;
            const filter::Method unhinted = methods(taps, 1, 0, 48).usual;
            REQUIRE(method.algorithm != Algorithm::Partitioned);
            REQUIRE(method.unit * unhinted.length * 21 >= unhinted.unit * method.length * 10);
        }
    }

    // filter.h says how far a NaN can spread.
    for (int64_t taps = 9; taps <= 1 << 27; taps += taps / 9 + 1) {
        const filter::Method method = methods(taps, 1, 0, 227).usual;
        REQUIRE(method.length + method.unit / 2 <= std::max<int64_t>(4096, 8 * taps));
    }
}
