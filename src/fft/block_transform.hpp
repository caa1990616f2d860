// A kernel that transforms lines within its blocks, loaded and with its twiddles on the card.
#pragma once

#include "fft/fit.hpp"
#include "fft/tables.hpp"

namespace gpuship::fft {

inline Limits limits_of(const Tables& tables) {
    return {tables.is_double(), tables.context().shared_limit()};
}

// Puts the twiddles of `fit` in `tables`.
kernels::Stages make_stages(Tables& tables, const Fit& fit);

template <typename Arguments>
class BlockTransform {
public:
    BlockTransform(Tables& tables, const Fit& fit)
        : kernel_(tables.context().find_kernel(fit.kernel, fit.shared_bytes)),
          stages_(make_stages(tables, fit)),
          shared_bytes_(fit.shared_bytes) {}

    [[nodiscard]] const kernels::Stages& stages() const { return stages_; }
    [[nodiscard]] int64_t blocks_for(int64_t lines) const {
        return divide_up(lines, stages_.seating.lines.value);
    }

    void launch(const Arguments& arguments, int64_t blocks, driver::Stream stream) const {
        const int threads = stages_.seating.lines.value * stages_.seating.lanes.value;
        kernel_(arguments, {blocks, threads, shared_bytes_}, stream);
    }

private:
    runtime::Kernel<Arguments> kernel_;
    kernels::Stages stages_;
    int shared_bytes_;
};

}  // namespace gpuship::fft
