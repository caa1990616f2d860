// NumPy's transforms on cuFFT. A side that cuFFT cannot take as it is goes through a packed copy,
// and so does every complex-to-real input, which cuFFT would overwrite.
#pragma once

#include "fft/cufft_ladder.hpp"
#include "fft/spec.hpp"

namespace gpuship::fft {

class CufftBackend {
public:
    // The largest batch that is worth giving the constructor.
    static int64_t largest_piece(runtime::Context& context, const Spec& spec);

    CufftBackend() = default;
    // Host sides of `spec` arrive packed.
    CufftBackend(runtime::Context& context, const Spec& spec, int64_t piece);

    void run(const Spec& spec, bool inverse, const runtime::View& input,
             const runtime::View& output, driver::Stream stream) const;

    [[nodiscard]] int64_t bytes() const {
        return input_copy_.bytes() + output_copy_.bytes() + ladder_.bytes();
    }

private:
    runtime::DeviceMemory input_copy_;
    runtime::DeviceMemory output_copy_;
    runtime::CopyKernel gather_;
    runtime::CopyKernel scatter_;
    CufftLadder ladder_;
};

}  // namespace gpuship::fft
