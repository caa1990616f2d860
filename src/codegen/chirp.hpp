// Bluestein's method, for lengths with a large prime factor. With c[n] = exp(-pi i n^2 / N), a
// transform is c * ((x * c) convolved with conj(c)), and that convolution can have any length that
// leaves room for the inputs and the outputs.
#pragma once

#include "codegen/network.hpp"
#include "cpu/roots.hpp"

namespace gpuship::codegen {

class Chirp {
public:
    explicit Chirp(const Core& core) : core_(core), roots_(2 * core.length) {}

    [[nodiscard]] kernels::Complex128 at(int64_t n) const { return roots_.exact(n * n); }

    // What the inputs are convolved with, as a line of `padded` points.
    [[nodiscard]] kernels::Complex128 impulse_at(int64_t n, int64_t padded) const {
        const bool is_used = n < core_.outputs || padded - n < core_.inputs;
        return is_used ? conj(at(n < core_.outputs ? n : padded - n)) : kernels::Complex128{};
    }

private:
    Core core_;
    cpu::Roots roots_;
};

// A whole such transform within a block. Where a real inverse one has only half of its inputs, the
// real part of its result is right.
void write_chirped(Program& program, Network& network, const Job& job, const Schedule& schedule,
                   const Inlet& inlet, const Outlet& outlet);

}  // namespace gpuship::codegen
