// The powers of exp(-2 pi i / order) in double, each from one product of two short tables.
#pragma once

#include <complex>
#include <vector>

#include "core/powers.hpp"
#include "kernels/transform/butterflies.hpp"

namespace gpuship::cpu {

class Roots {
public:
    explicit Roots(int64_t order)
        : order_(order),
          fine_bits_(bits_of(power_of_two_from(order)) / 2),
          fine_(int64_t{1} << fine_bits_) {
        // The fine roots are kept less one, which keeps the product's rounding out of the result.
        for (int64_t index = 0; index < fine_; ++index) {
            table_.push_back(kernels::unit_root(index, order) - kernels::Complex128{1, 0});
        }
        for (int64_t index = 0; index < order; index += fine_) {
            table_.push_back(kernels::unit_root(index, order));
        }
    }

    [[nodiscard]] kernels::Complex128 exact(int64_t exponent) const {
        exponent = exponent < order_ ? exponent : exponent % order_;
        const auto coarse = table_[static_cast<size_t>(fine_ + (exponent >> fine_bits_))];
        return coarse + coarse * table_[static_cast<size_t>(exponent & (fine_ - 1))];
    }

    template <typename Real>
    [[nodiscard]] std::complex<Real> power(int64_t exponent) const {
        const kernels::Complex128 root = exact(exponent);
        return {static_cast<Real>(root.re), static_cast<Real>(root.im)};
    }

private:
    int64_t order_;
    int fine_bits_;
    int64_t fine_;
    std::vector<kernels::Complex128> table_;
};

}  // namespace gpuship::cpu
