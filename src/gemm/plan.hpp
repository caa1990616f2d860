// Products on cuBLAS, tile by tile.
#pragma once

#include "gemm/tiling.hpp"
#include "runtime/flow.hpp"
#include "shim/cublas.hpp"

namespace gpuship::gemm {

// One execution, as it came through the ABI.
struct Arguments {
    int64_t batch;
    const gpu_scalar* alpha;
    runtime::Buffer a;
    runtime::Buffer b;
    const gpu_scalar* beta;
    runtime::Buffer c;
};

class Plan {
public:
    // A plan that will be used once gains nothing by paying first-use costs early.
    enum class Use { Once, Repeated };

    Plan(std::shared_ptr<runtime::Context> context, const gpu_gemm_desc& desc,
         Use use = Use::Repeated);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan();

    void execute(const Arguments& arguments);

    [[nodiscard]] int64_t max_batch() const { return spec_.sizes.batch; }
    [[nodiscard]] gpu_plan_info info() const;

private:
    class Job;

    void rehearse(cublas::Handle handle);

    std::shared_ptr<runtime::Context> context_;
    Use use_;
    Spec spec_;
    Sizes tile_;
    bool on_device_ = false;  // all three matrices
    cublas::Handle handle_ = nullptr;
    std::array<runtime::Lane, 3> lanes_;  // A, B and C
};

}  // namespace gpuship::gemm
