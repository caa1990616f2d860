// A back end does a plan's work, once its arguments have been checked.
#pragma once

#include <memory>

#include "core/element.hpp"

namespace gpuship::plan {

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual gpu_plan_info info() const = 0;
};

inline gpu_plan_info plan_info(int32_t backend, int64_t device_bytes, int64_t piece_size,
                               bool is_generated = false) {
    gpu_plan_info info{};
    info.backend = backend;
    info.device_bytes = static_cast<uint64_t>(device_bytes);
    info.piece_size = piece_size;
    if (backend == GPU_BACKEND_BUILTIN) {
        info.kernels = is_generated ? GPU_KERNELS_GENERATED : GPU_KERNELS_PRECOMPILED;
    }
    return info;
}

inline gpu_plan_info cpu_plan_info(int64_t host_bytes, int64_t piece_size, int threads) {
    gpu_plan_info info = plan_info(GPU_BACKEND_CPU, 0, piece_size);
    info.host_bytes = static_cast<uint64_t>(host_bytes);
    info.cpu_threads = threads;
    return info;
}

// A Made<float> or a Made<double>, as `type` has it.
template <typename Base, template <typename> class Made, typename... Arguments>
std::unique_ptr<Base> in_precision(Element type, Arguments&... arguments) {
    if (type.is_double) {
        return std::make_unique<Made<double>>(arguments...);
    }
    return std::make_unique<Made<float>>(arguments...);
}

}  // namespace gpuship::plan
