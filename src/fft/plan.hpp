#pragma once

#include "fft/cufft_backend.hpp"

namespace gpuship::fft {

class Plan {
public:
    Plan(std::shared_ptr<runtime::Context> context, const gpu_fft_desc& desc);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { context_->finish_quietly(); }

    void execute(int32_t direction, int64_t batch, const runtime::Buffer& input,
                 const runtime::Buffer& output);

    [[nodiscard]] gpu_plan_info info() const;

private:
    std::shared_ptr<runtime::Context> context_;
    Spec spec_;
    runtime::BatchLanes lanes_;
    CufftBackend backend_;
};

}  // namespace gpuship::fft
