// Does the operations' spread of jobs on a card and on the CPU.
#pragma once

#include "ops/self_test.hpp"

namespace gpuship::diagnostics {

#define GPUSHIP_SELF_TEST_OF(name) &name::self_test,
inline constexpr std::array operations = {GPUSHIP_OPERATIONS(GPUSHIP_SELF_TEST_OF)};

// Those that are there for the sake of some kernel come first.
std::vector<ops::SpreadJob> jobs_of(const ops::SelfTest& operation, bool is_quick);
// `count` of them, from all over the list.
std::vector<ops::SpreadJob> sample_of(std::vector<ops::SpreadJob> jobs, size_t count);

class Comparer {
public:
    explicit Comparer(ops::SharedContext card);

    // The relative L2 error of `backend`.
    double error_of(const ops::SpreadJob& job, int32_t backend);

private:
    template <typename Real>
    double compare(const ops::SpreadJob& job, int32_t backend, const std::vector<Real>& noise);

    ops::SharedContext card_;
    ops::SharedContext cpu_;
    std::vector<float> floats_;
    std::vector<double> doubles_;
};

}  // namespace gpuship::diagnostics
