// What the suite runs on is the program's choice: on_standins.cpp, on_gpu.cpp or on_cpu.cpp.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iterator>
#include <limits>
#include <string_view>

#include "support/arrays.hpp"

namespace testing {

enum class Machine { Standins, Gpu, Cpu };

Machine machine();
inline bool on_real_gpu() { return machine() == Machine::Gpu; }
// Whether there is time for the larger figures of by_machine().
bool is_full_size();

// For a case that is about the card itself.
inline void skip_on_cpu() {
    if (machine() == Machine::Cpu) {
        skip("needs a card");
    }
}

inline gpu_context_desc usual_context() {
    auto desc = sized<gpu_context_desc>();
    desc.policy = machine() == Machine::Cpu ? GPU_POLICY_PREFER_GPU : GPU_POLICY_GPU_ONLY;
    return desc;
}

// The back end of FFTs, filters and spectra that is gpuship's own.
inline int32_t own_backend() {
    return machine() == Machine::Cpu ? GPU_BACKEND_CPU : GPU_BACKEND_BUILTIN;
}

// Skips the case unless the card, and `feature` if it is not 0, can be used.
void require(uint32_t feature);

// The back ends of FFTs, filters and spectra: that one, and on a card cuFFT if it is shipped.
inline std::vector<int32_t> fft_backends() {
    if (machine() == Machine::Cpu) {
        return {GPU_BACKEND_CPU};
    }
    const auto context = gpuship::make_context();
    auto desc = sized<gpu_fft_desc>();
    desc.lengths[0] = 2;
    desc.backend = GPU_BACKEND_VENDOR;
    gpu_fft_plan plan = nullptr;
    const gpu_status status = gpu_fft_create(context.get(), &desc, &plan);
    if (status == GPU_ERROR_NOT_SHIPPED) {
        std::printf("after finding no cuFFT: the built-in back end alone\n");
        return {GPU_BACKEND_BUILTIN};
    }
    REQUIRE_OK(status);
    REQUIRE_OK(gpu_fft_destroy(plan));
    return {GPU_BACKEND_BUILTIN, GPU_BACKEND_VENDOR};
}

// A back end, and for the built-in one the kernels that its plans ask for.
struct Variant {
    int32_t backend;
    bool is_quick = false;

    [[nodiscard]] bool compiles() const { return backend == GPU_BACKEND_BUILTIN && !is_quick; }
    // `quick` is the operation's flag for that.
    [[nodiscard]] uint32_t flags(uint32_t quick) const { return is_quick ? quick : 0; }
    // What gpu_plan_info must say of a transform.
    [[nodiscard]] int32_t kernels() const {
        return backend != GPU_BACKEND_BUILTIN ? GPU_KERNELS_NONE
               : is_quick                     ? GPU_KERNELS_PRECOMPILED
                                              : GPU_KERNELS_GENERATED;
    }
    // The driver takes up to 0.3 s for each generated kernel, so fewer shapes are drawn for those.
    [[nodiscard]] int share(int count, int percent) const {
        return compiles() ? (count * percent + 99) / 100 : count;
    }
    [[nodiscard]] std::string name() const {
        return backend == GPU_BACKEND_VENDOR    ? "cuFFT"
               : backend == GPU_BACKEND_CPU     ? "CPU"
               : backend == GPU_BACKEND_DEFAULT ? "default"
               : is_quick                       ? "precompiled"
                                                : "generated";
    }
};

inline constexpr Variant precompiled{GPU_BACKEND_BUILTIN, true};

inline std::vector<Variant> own_variants() {
    if (machine() == Machine::Cpu) {
        return {{GPU_BACKEND_CPU}};
    }
    return {{GPU_BACKEND_BUILTIN}, precompiled};
}

inline std::vector<Variant> fft_variants() {
    std::vector<Variant> variants = own_variants();
    if (fft_backends().back() == GPU_BACKEND_VENDOR) {
        variants.push_back({GPU_BACKEND_VENDOR});
    }
    return variants;
}

// A plan that falls back on the precompiled kernels gives right results, and would hide a generated
// kernel that is wrong or does not compile.
inline void fail_on_fallback() {
    const auto hear = [](void*, int32_t, const char* message) {
        if (std::string_view(message).find("precompiled kernels") != std::string_view::npos) {
            FAIL_CHECK(std::string(message));
        }
    };
    REQUIRE_OK(gpu_set_log_callback(hear, nullptr, GPU_LOG_WARNING));
}

// Calls `work` for each limit on a block's shared memory that cards have. Only a stand-in's can be
// changed, so a real card has its own; scripts/gpu-test.sh runs it with the others.
void for_each_shared_limit(const std::function<void()>& work);

// Gives a stand-in card one multiprocessor, so that a small batch fills it. Call it first.
void shrink_card();

// Before anything else in gpuship is used.
void prepare();

inline gpuship::Context open(uint32_t feature, const gpu_context_desc& desc = usual_context()) {
    require(feature);
    return gpuship::make_context(desc);
}

// Small enough that ordinary test data has to go in pieces.
inline gpu_context_desc cramped(uint64_t memory_limit) {
    gpu_context_desc desc = usual_context();
    desc.memory_limit = memory_limit;
    desc.staging_limit = 1U << 20U;
    desc.copy_threads = 3;
    return desc;
}

// The stand-ins and the oracles compute slowly, so a quick run gets the smaller figure.
template <typename T>
T by_machine(T quick, T full) {
    return is_full_size() ? full : quick;
}

inline gpu_context_info info_of(gpu_context context) {
    auto info = sized<gpu_context_info>();
    REQUIRE_OK(gpu_context_get_info(context, &info));
    return info;
}

inline size_t at(int64_t index) { return static_cast<size_t>(index); }

// The limit for GEMM and convolution. MSVC's long double is a double, which makes the oracle the
// same as the plain loop, so there the limit for double is that of the FFTs.
inline double four_times(double plain_loop_error, int32_t type) {
    const bool has_oracle = !is_double(type) || std::numeric_limits<long double>::digits > 53;
    return has_oracle ? 4 * plain_loop_error : tolerance(type);
}

// Keeps the worst of many errors, to print it at the end.
class Worst {
public:
    explicit Worst(std::string what) : what_(std::move(what)) {}
    Worst(const std::string& what, const Variant& variant) : what_(what + ", " + variant.name()) {}
    Worst(const Worst&) = delete;
    Worst& operator=(const Worst&) = delete;
    ~Worst() {
        std::printf("worst %s: float %.2g, double %.2g\n", what_.c_str(), errors_[0], errors_[1]);
    }

    double note(int32_t type, double error) {
        double& worst = errors_.at(is_double(type) ? 1 : 0);
        worst = std::max(worst, error);
        return error;
    }

private:
    std::string what_;
    std::array<double, 2> errors_{};
};

}  // namespace testing
