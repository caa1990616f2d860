#include <algorithm>
#include <cmath>
#include <utility>

#include "conformance/filtering.hpp"
#include "support/stream_contract.hpp"

using namespace testing;

namespace {

void check_whole(gpu_context buffers, gpu_context context, const gpu_filter_desc& desc,
                 int64_t tap_count, int64_t frames, Random& random, Worst& worst) {
    INFO(describe_filter(desc, tap_count, frames));
    const Channels taps = random_taps(random, desc, tap_count);
    const Channels signal = random_channels(random, desc.channels, frames, desc.sample_type);
    const std::array places = random_places(random);
    const auto mode = static_cast<int32_t>(tap_count > 100'000 ? 0 : random.between(0, 2));
    const double error = error_of(Filter(buffers, context, desc, places, taps, mode).whole(signal),
                                  scipy_convolve(signal, taps, mode, desc.decimation));
    CHECK(worst.note(desc.sample_type, error) <= tolerance(desc.sample_type));
}

StreamExample filter_example(gpu_context context, const gpu_filter_desc& desc, int64_t tap_count,
                             int64_t frames, Random& random, Worst& worst) {
    const Channels taps = random_taps(random, desc, tap_count);
    const Channels signal = random_channels(random, desc.channels, frames, desc.sample_type);
    const Filter filter(context, context, desc, random_places(random), taps);
    return {describe_filter(desc, tap_count, frames), static_cast<const Stream&>(filter), signal,
            [=, &worst](const Channels& found) {
                const double error =
                    error_of(found, scipy_convolve(signal, taps, GPU_FILTER_FULL, desc.decimation));
                CHECK(worst.note(desc.sample_type, error) <= tolerance(desc.sample_type));
            },
            64};
}

}  // namespace

TEST_CASE("filter matches SciPy on whole signals") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : fft_variants()) {
        INFO(variant.name());
        Random random(31);
        Worst worst("filter, whole", variant);
        for (int count = variant.share(by_machine(120, 300), 50); count > 0; --count) {
            const int64_t taps = random.pick<int64_t>({1, 2, 16, 65, 255, 400});
            check_whole(context.get(), context.get(), random_filter(variant, random, 5), taps,
                        random.pick<int64_t>({0, 40, 150, 1000, by_machine(1500, 9000)}), random,
                        worst);
        }
    }
}

TEST_CASE("filter takes very long taps and many channels") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : fft_variants()) {
        INFO(variant.name());
        Random random(32);
        Worst worst("filter, long", variant);
        gpu_filter_desc desc = plain_filter(variant);
        check_whole(context.get(), context.get(), desc, by_machine(9000, 112'561),
                    by_machine(60'000, 700'000), random, worst);
        for (const int32_t type : {GPU_FLOAT32, GPU_COMPLEX128}) {
            desc.sample_type = desc.tap_type = type;
            check_whole(context.get(), context.get(), desc, by_machine(5000, 2'100'000),
                        by_machine(300, 1'500'000), random, worst);
        }
        desc = plain_filter(variant, by_machine(70, 3000));
        desc.flags |= GPU_FILTER_TAPS_PER_CHANNEL;
        desc.channel_layout = GPU_CHANNELS_INTERLEAVED;
        check_whole(context.get(), context.get(), desc, 33, 200, random, worst);
    }
}

TEST_CASE("filter goes in pieces under a memory limit") {
    const auto buffers = open(GPU_FEATURE_FFT);
    const auto context = gpuship::make_context(cramped(1'500'000));
    for (const Variant& variant : fft_variants()) {
        INFO(variant.name());
        Random random(33);
        Worst worst("filter, in pieces", variant);
        for (int count = by_machine(8, 30); count > 0; --count) {
            gpu_filter_desc desc = random_filter(variant, random, 9);
            desc.block_frames = 0;
            check_whole(buffers.get(), context.get(), desc, 100, 10'000, random, worst);
        }
    }
}

TEST_CASE("filter keeps the stream contract") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : fft_variants()) {
        INFO(variant.name());
        Random random(34);
        Worst worst("filter, streamed", variant);
        const auto make = [&] {
            gpu_filter_desc desc = random_filter(variant, random, 3);
            desc.block_frames =
                is_full_size() ? desc.block_frames : std::max<int64_t>(desc.block_frames, 1);
            const int64_t taps = random.pick<int64_t>({1, 2, 31, 200});
            return filter_example(context.get(), desc, taps, random.between(300, 1500), random,
                                  worst);
        };
        const auto make_for_nan = [&] {
            return NanExample{
                filter_example(context.get(), plain_filter(variant, 2), 50, 12'000, random, worst),
                5000, 5000 - 4096, 5001 + 4096};
        };
        check_stream_contract(random, by_machine(40, 120), make, make_for_nan);
    }
}

TEST_CASE("filter has a built-in method for every length of taps on every card") {
    require(GPU_FEATURE_FFT);
    for (const Variant& variant : own_variants()) {
        INFO(variant.name());
        Random random(37);
        Worst worst("filter, each built-in method", variant);
        for_each_shared_limit([&] {
            const auto context = gpuship::make_context(usual_context());
            for (const int64_t taps : {5, 700, 1500, 3000, 6000, 12'000}) {
                for (int count = by_machine(1, 10); count > 0; --count) {
                    gpu_filter_desc desc = random_filter(variant, random, 2);
                    desc.block_frames = desc.input_channel_stride = desc.output_channel_stride = 0;
                    desc.decimation = random.pick({1, 1, 3, 1000});
                    check_whole(context.get(), context.get(), desc, taps, by_machine(9000, 100'000),
                                random, worst);
                }
            }
        });
    }
}

TEST_CASE("filter streams many interleaved channels on every card") {
    require(GPU_FEATURE_FFT);
    for (const Variant& variant : own_variants()) {
        INFO(variant.name());
        Random random(40);
        Worst worst("filter, interleaved", variant);
        for_each_shared_limit([&] {
            const auto context = gpuship::make_context(usual_context());
            for (const int64_t count : {4, 60, 300, 900, 1300, 2500}) {
                for (int round = by_machine(1, 10); round > 0; --round) {
                    gpu_filter_desc desc = random_filter(variant, random, 1);
                    desc.channel_layout = GPU_CHANNELS_INTERLEAVED;
                    desc.channels = random.pick({3, 5, 9, count < 100 ? 70 : by_machine(4, 17)});
                    desc.input_channel_stride = desc.output_channel_stride = 0;
                    const int64_t frames = 2 * count + by_machine(500, 9000);
                    INFO(describe_filter(desc, count, frames));
                    const Channels taps = random_taps(random, desc, count);
                    const Channels signal =
                        random_channels(random, desc.channels, frames, desc.sample_type);
                    const Filter filter(context.get(), context.get(), desc, random_places(random),
                                        taps);
                    Channels found = filter.process(slice(signal, 0, 41));
                    append(found, filter.process(slice(signal, 41, frames)));
                    append(found, filter.flush());
                    const Channels whole =
                        scipy_convolve(signal, taps, GPU_FILTER_FULL, desc.decimation);
                    CHECK(worst.note(desc.sample_type, error_of(found, whole)) <=
                          tolerance(desc.sample_type));
                }
            }
        });
    }
}

TEST_CASE("filter streams short blocks through long taps") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : own_variants()) {
        INFO(variant.name());
        Random random(38);
        Worst worst("filter, partitioned", variant);
        for (int count = by_machine(4, 24); count > 0; --count) {
            gpu_filter_desc desc = random_filter(variant, random, 2);
            desc.block_frames = count % 2 == 0 ? 0 : 200;
            desc.decimation = random.pick({1, 1, 3});
            desc.max_taps = by_machine(7000, 40'000);
            desc.input_channel_stride = desc.output_channel_stride = 0;
            const int64_t frames = desc.max_taps * 5 / 4 / 3 * 3;
            INFO(describe_filter(desc, desc.max_taps, frames));
            const Channels signal =
                random_channels(random, desc.channels, frames, desc.sample_type);
            const Channels taps = random_taps(random, desc, desc.max_taps - random.between(0, 300));
            const Filter filter(context.get(), context.get(), desc, random_places(random),
                                random_taps(random, desc, 9));
            // The spectra that it keeps must outlast new taps, a whole signal and a long block.
            const int64_t start = 333;
            static_cast<void>(filter.process(slice(signal, 0, start)));
            filter.set_taps(taps);
            Channels found;
            for (int64_t first = start, block = 0; first < frames; ++block) {
                const int64_t size = block == 9 ? frames / 3 : random.pick({1, 128, 200, 256, 900});
                const int64_t end = std::min(first + size, frames);
                append(found, filter.process(slice(signal, std::exchange(first, end), end)));
                if (block == 4) {
                    static_cast<void>(filter.whole(slice(signal, 0, 50)));
                }
            }
            append(found, filter.flush());
            const Channels full = scipy_convolve(signal, taps, GPU_FILTER_FULL, 1);
            const double error =
                error_of(found, slice(full, start, std::ssize(full[0]), desc.decimation));
            CHECK(worst.note(desc.sample_type, error) <= tolerance(desc.sample_type));
        }
    }
}

// Short enough for racecheck.
TEST_CASE("filter has a partitioned method for short blocks on every card") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : own_variants()) {
        INFO(variant.name());
        Random random(39);
        for (const int32_t type : {GPU_FLOAT32, GPU_COMPLEX128}) {
            gpu_filter_desc desc = plain_filter(variant);
            desc.sample_type = desc.tap_type = type;
            desc.block_frames = 200;
            desc.max_taps = 12'000;
            const Channels signal = random_channels(random, 1, 1000, type);
            const Channels taps = random_taps(random, desc, desc.max_taps);
            const Filter filter(context.get(), context.get(), desc, random_places(random), taps);
            Channels found;
            for (int64_t first = 0; first < 1000; first += desc.block_frames) {
                append(found, filter.process(slice(signal, first, first + desc.block_frames)));
            }
            const Channels full = scipy_convolve(signal, taps, GPU_FILTER_FULL, 1);
            CHECK(error_of(found, slice(full, 0, 1000)) <= tolerance(type));
        }
    }
}

TEST_CASE("filter keeps its history when the taps change") {
    const auto context = open(GPU_FEATURE_FFT);
    for (const Variant& variant : fft_variants()) {
        INFO(variant.name());
        Random random(35);
        for (int count = 0; count < 10; ++count) {
            gpu_filter_desc desc = random_filter(variant, random, 3);
            desc.max_taps = 120;
            const Channels signal = random_channels(random, desc.channels, 630, desc.sample_type);
            Channels taps = random_taps(random, desc, 20);
            const Filter filter(context.get(), context.get(), desc, random_places(random), taps);
            const auto expected = [&](int64_t first, int64_t end) {
                return slice(scipy_convolve(signal, taps, GPU_FILTER_FULL, 1), first, end,
                             desc.decimation);
            };
            int64_t first = 0;
            for (const int64_t next_count : {120, 7, 90}) {
                CHECK(error_of(filter.process(slice(signal, first, first + 210)),
                               expected(first, first + 210)) <= tolerance(desc.sample_type));
                first += 210;
                taps = random_taps(random, desc, next_count);
                filter.set_taps(taps);
            }
            CHECK_REFUSED(gpu_filter_set_taps(filter.get(), &desc, 1U << 20U, 121), "tap_count",
                          "120");
            CHECK(error_of(filter.flush(), expected(630, 630 + 89)) <= tolerance(desc.sample_type));
        }
    }
}
