// FFTs of seeded samples of lengths beside cuFFT and VkFFT: the rows and their limits.
#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <span>

#include "timings.hpp"

namespace bench {
namespace {

struct Sample {
    std::string name;
    std::vector<Shape> shapes;
    // On the ratios to cuFFT's time.
    std::optional<double> mean_limit = {};
    std::optional<double> worst_limit = {};
};

using Timings = std::span<const Timing>;

// Null if it is not wanted or does not load. `title` gets the peer's name, or the reason.
const VkfftModule* load_vkfft(const LengthOptions& options, std::string& title) {
    if (std::ranges::count(options.peers, "vkfft") == 0) {
        title = "it is not among --peers";
        return nullptr;
    }
    void* module = dlopen(options.vkfft_module.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto* vkfft =
        module == nullptr ? nullptr : static_cast<VkfftModule*>(dlsym(module, "gpuship_vkfft"));
    if (vkfft == nullptr) {
        title = dlerror();  // NOLINT(concurrency-mt-unsafe): its message is the thread's own
        return nullptr;
    }
    title = "VkFFT " + std::to_string(vkfft->version / 10'000) + "." +
            std::to_string(vkfft->version / 100 % 100) + "." + std::to_string(vkfft->version % 100);
    return vkfft;
}

Row row_of(const Timing& timing) {
    if (timing.cufft == 0) {
        return Row::failed(timing.shape.name(), timing.failure);
    }
    Row row{timing.shape.name(), "cuFFT", "ms", timing.ours, timing.cufft, Row::Measure::Ratio, {}};
    row.details["error"] = timing.error;
    if (timing.vkfft > 0) {
        row.details["VkFFT"] = timing.vkfft;
    }
    row.has_failed = !timing.failure.empty();
    row.note = timing.failure;
    return row;
}

// Adds the geometric mean and the worst of the ratios to a `peer`, where both sides were right.
void summarise(Rows& rows, const std::string& title, Timings timings, double Timing::*peer,
               std::optional<double> mean_limit = {}, std::optional<double> worst_limit = {}) {
    std::vector<std::pair<double, std::string>> ratios;
    double logarithms = 0;
    for (const Timing& timing : timings) {
        if (timing.failure.empty() && timing.*peer > 0) {
            ratios.emplace_back(timing.ours / timing.*peer, timing.shape.name());
            logarithms += std::log(ratios.back().first);
        }
    }
    if (ratios.empty()) {
        if (mean_limit) {
            rows.push_back(Row::failed(title, "no shape was timed"));
        }
        return;
    }
    const double mean = std::exp(logarithms / static_cast<double>(ratios.size()));
    const auto [worst, shape] = std::ranges::max(ratios);
    rows.push_back({title + ", geometric mean", "", "x", mean, 0, Row::Measure::Alone, mean_limit});
    rows.back().note = std::to_string(ratios.size()) + " of " + std::to_string(timings.size());
    rows.push_back({title + ", worst", "", "x", worst, 0, Row::Measure::Alone, worst_limit});
    rows.back().note = shape;
}

void summarise_beside_cufft(Rows& rows, const Sample& sample, Timings timings) {
    for (const int32_t kind : {GPU_FFT_C2C, GPU_FFT_R2C, GPU_FFT_C2R}) {
        std::vector<Timing> of_kind(timings.begin(), timings.end());
        std::erase_if(of_kind, [&](const Timing& timing) { return timing.shape.kind != kind; });
        summarise(rows, sample.name + " " + kind_name(kind) + " beside cuFFT", of_kind,
                  &Timing::cufft);
    }
    summarise(rows, sample.name + " beside cuFFT", timings, &Timing::cufft, sample.mean_limit,
              sample.worst_limit);
}

Row prime_beside_vkfft(const Timing& timing, const std::string& vkfft) {
    const std::string work = timing.shape.name() + " beside VkFFT";
    if (timing.vkfft == 0) {
        return Row::failed(work, timing.failure + timing.vkfft_failure);
    }
    return {work, vkfft, "ms", timing.ours, timing.vkfft, Row::Measure::Ratio, 1.1};
}

std::vector<Sample> choose_samples(const LengthOptions& options) {
    if (!options.shapes.empty()) {
        return {{.name = "Named", .shapes = options.shapes}};
    }
    const Samples drawn = draw_samples(options.seed, options.every);
    return {{.name = "Smooth", .shapes = drawn.smooth, .mean_limit = 0.8, .worst_limit = 1.1},
            {.name = "Any", .shapes = drawn.any, .mean_limit = 0.85, .worst_limit = 1.25},
            {.name = "Double", .shapes = drawn.doubles, .mean_limit = 1.0, .worst_limit = 1.3}};
}

}  // namespace

void lengths(Rows& rows, const LengthOptions& options) {
    const bool is_drawn = options.shapes.empty();
    const std::vector<Sample> samples = choose_samples(options);
    std::vector<Timing> timings;
    for (const Sample& sample : samples) {
        for (const Shape& shape : sample.shapes) {
            timings.push_back({shape});
        }
    }
    if (is_drawn) {
        timings.push_back({Shape{{10'007}}});
        rows.push_back(Row::remark("Seed of the samples", std::to_string(options.seed)));
        std::fprintf(stderr, "The seed is %u\n", options.seed);
    }
    std::string vkfft_title;
    const VkfftModule* vkfft = load_vkfft(options, vkfft_title);
    std::fprintf(stderr, "%s%s\n", vkfft == nullptr ? "VkFFT is skipped: " : "Loaded ",
                 vkfft_title.c_str());

    time_shapes(timings, options.measure ? uint32_t{GPU_FFT_MEASURE} : 0, vkfft);

    for (const Timing& timing : timings) {
        rows.push_back(row_of(timing));
        if (!timing.vkfft_failure.empty()) {
            rows.push_back(Row::remark(timing.shape.name() + " beside VkFFT",
                                       "left out: " + timing.vkfft_failure));
        }
    }
    Timings rest = timings;
    for (const Sample& sample : samples) {
        const Timings own = rest.first(sample.shapes.size());
        rest = rest.subspan(own.size());
        summarise_beside_cufft(rows, sample, own);
        summarise(rows, sample.name + " beside VkFFT", own, &Timing::vkfft);
    }
    if (vkfft == nullptr) {
        rows.push_back(Row::remark("The rows beside VkFFT", "skipped: " + vkfft_title));
    } else if (is_drawn) {
        rows.push_back(prime_beside_vkfft(timings.back(), vkfft_title));
        timings.pop_back();
        std::erase_if(timings, [](const Timing& timing) { return timing.shape.is_double; });
        summarise(rows, "All floats beside " + vkfft_title, timings, &Timing::vkfft, 0.9);
    }
}

}  // namespace bench
