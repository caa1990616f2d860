// Who does a plan's work, once its arguments have been checked.
#pragma once

#include "fft/spec.hpp"
#include "runtime/context.hpp"

namespace gpuship::fft {

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    // While executing. The views are the caller's arrays, with the call's batch.
    virtual void run(bool inverse, const runtime::View& input, const runtime::View& output) = 0;

    [[nodiscard]] virtual gpu_plan_info info() const = 0;
};

// On the card, by cuFFT or the built-in kernels.
std::unique_ptr<Backend> make_gpu_backend(runtime::Context& context, const Spec& spec);

}  // namespace gpuship::fft
