// Who does a spectrum plan's work, once its arguments have been checked. A back end keeps the
// samples that the stream's next block will need, and the sums of a row that is under way.
#pragma once

#include "runtime/context.hpp"
#include "signal/spectrum_spec.hpp"

namespace gpuship::signal {

// All but info() are for use while executing.
class SpectrumBackend {
public:
    SpectrumBackend() = default;
    SpectrumBackend(const SpectrumBackend&) = delete;
    SpectrumBackend& operator=(const SpectrumBackend&) = delete;
    virtual ~SpectrumBackend() = default;

    // Writes the rows of `frames`, and leaves the stream as it is.
    virtual void run(const SignalJob& job, const Frames& frames) = 0;
    // Makes the block that has just been run, which is not empty, part of the stream.
    virtual void commit() noexcept = 0;

    [[nodiscard]] virtual gpu_plan_info info() const = 0;
};

// On the card, by cuFFT or the built-in kernels. `window` is from scaled_window().
std::unique_ptr<SpectrumBackend> make_gpu_backend(runtime::Context& context,
                                                  const SpectrumSpec& spec,
                                                  std::span<const double> window);

}  // namespace gpuship::signal
