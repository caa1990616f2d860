// What the suite runs on is the program's choice: on_standins.cpp or on_gpu.cpp.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <limits>

#include "support/arrays.hpp"

namespace testing {

bool on_real_gpu();

// Skips the case unless the card, and `feature` if it is not 0, can be used.
void require(uint32_t feature);

// Before anything else in gpuship is used.
void prepare();

inline gpuship::Context open(uint32_t feature,
                             const gpu_context_desc& desc = sized<gpu_context_desc>()) {
    require(feature);
    return gpuship::make_context(desc);
}

// Small enough that ordinary test data has to go in pieces.
inline gpu_context_desc cramped(uint64_t memory_limit) {
    auto desc = sized<gpu_context_desc>();
    desc.memory_limit = memory_limit;
    desc.staging_limit = 1U << 20U;
    desc.copy_threads = 3;
    return desc;
}

// The stand-ins compute slowly, so they get the smaller figure.
template <typename T>
T by_machine(T on_standins, T on_gpu) {
    return on_real_gpu() ? on_gpu : on_standins;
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
    explicit Worst(const char* what) : what_(what) {}
    Worst(const Worst&) = delete;
    Worst& operator=(const Worst&) = delete;
    ~Worst() { std::printf("worst %s: float %.2g, double %.2g\n", what_, errors_[0], errors_[1]); }

    double note(int32_t type, double error) {
        double& worst = errors_.at(is_double(type) ? 1 : 0);
        worst = std::max(worst, error);
        return error;
    }

private:
    const char* what_;
    std::array<double, 2> errors_{};
};

}  // namespace testing
