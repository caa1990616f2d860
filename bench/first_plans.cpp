// How long the first plan of a process takes. Each figure is from one child process.
#include <cufft.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "bench.hpp"

namespace bench {
namespace {

// Runs `program --first-plan`, with the variables in `environment`.
double in_new_process(const std::string& environment, const std::string& program,
                      const std::string& side, const std::string& shapes) {
    const std::string command = "env -u CUDA_CACHE_DISABLE " + environment + " '" + program +
                                "' --first-plan " + side + " --shapes " + shapes;
    const std::unique_ptr<FILE, int (*)(FILE*)> child(popen(command.c_str(), "r"), pclose);
    std::array<char, 64> line{};
    if (!child || std::fgets(line.data(), int{line.size()}, child.get()) == nullptr) {
        throw std::runtime_error(command + " printed nothing");
    }
    return std::stod(line.data());
}

double plan_ours(gpu_context context, const Shape& shape, bool is_quick) {
    const gpu_fft_desc desc = shape.desc(is_quick ? uint32_t{GPU_FFT_QUICK} : 0);
    gpuship::FftPlan plan;
    const double milliseconds = wall_milliseconds([&] { plan = gpuship::make_fft(context, desc); });
    auto info = gpuship::sized<gpu_plan_info>();
    gpuship::check(gpu_fft_get_info(plan.get(), &info));
    if (info.kernels != (is_quick ? GPU_KERNELS_PRECOMPILED : GPU_KERNELS_GENERATED)) {
        throw std::runtime_error(shape.name() + " did not get the kernels that it asked for");
    }
    return milliseconds;
}

double plan_cufft(const Shape& shape) {
    if (shape.kind != GPU_FFT_C2C || shape.is_double || shape.lengths.size() != 1) {
        throw std::runtime_error("cuFFT's first plan is timed only for c2c of one dimension");
    }
    cufftHandle plan = 0;
    return wall_milliseconds(
        [&] { must(cufftPlan1d(&plan, shape.lengths[0], CUFFT_C2C, shape.batch())); });
}

}  // namespace

double first_plan_milliseconds(const std::string& side, const std::vector<Shape>& shapes) {
    // Both sides have started the card, and cuFFT's file is already mapped.
    const gpuship::Context context = gpuship::make_context();
    const gpuship::Memory memory = gpuship::device_alloc(context.get(), 1U << 15U);
    must(cudaFree(nullptr));
    double milliseconds = 0;
    for (const Shape& shape : shapes) {
        milliseconds +=
            side == "cufft" ? plan_cufft(shape) : plan_ours(context.get(), shape, side == "quick");
    }
    return milliseconds;
}

void first_plans(Rows& rows, const std::string& program) {
    std::string cache = std::filesystem::temp_directory_path() / "gpuship-bench-XXXXXX";
    if (mkdtemp(cache.data()) == nullptr) {
        throw std::runtime_error("cannot make " + cache);
    }
    const std::string no_cache = "CUDA_CACHE_DISABLE=1";
    const std::string with_cache = "CUDA_CACHE_PATH='" + cache + "'";
    const auto add = [&](const std::string& work, const std::string& environment, const char* side,
                         const std::string& shapes, std::optional<double> limit) {
        try {
            rows.push_back({work, "", "ms", in_new_process(environment, program, side, shapes), 0,
                            Row::Measure::Alone, limit});
        } catch (const std::exception& error) {
            rows.push_back(Row::failed(work, error.what()));
        }
    };

    const std::array<std::string, 4> sizes = {"1000", "4096", "10007", "48000"};
    std::string all;
    for (const std::string& size : sizes) {
        all += " c2c:" + size;
    }
    add("Four plans that fill the driver's cache", with_cache, "built-in", all, {});
    for (const std::string& size : sizes) {
        const std::string work = "First plan of " + size + " points, ";
        const std::string shape = "c2c:" + size;
        add(work + "cold", no_cache, "built-in", shape, 500);
        add(work + "from the driver's cache", with_cache, "built-in", shape, 10);
        add(work + "quick", no_cache, "quick", shape, 3);
        add(work + "cuFFT's, cold", no_cache, "cufft", shape, {});
    }
    std::filesystem::remove_all(cache);
}

}  // namespace bench
