#include "transform/block_transform.hpp"

#include "core/powers.hpp"
#include "kernels/transform/mixed_radix.hpp"
#include "proofs/record.hpp"

namespace gpuship::transform {

kernels::Stages make_stages(Tables& tables, const Fit& fit) {
    std::vector<kernels::Complex128> twiddles;
    std::vector<kernels::Stage> list;
    // The last stage of a power of two has twiddles for a thread's first butterfly alone.
    const int64_t most_columns = fit.is_mixed ? fit.length : fit.seating.line_threads.value;
    int64_t span = 1;
    for (const int radix : fit.radices) {
        list.push_back({radix, static_cast<int32_t>(fit.length / radix),
                        static_cast<int32_t>(twiddles.size()), kernels::Divisor::of(span)});
        for (int row = 0; span > 1 && row < kernels::stored_powers(radix); ++row) {
            for (int64_t column = 0; column < std::min(span, most_columns); ++column) {
                twiddles.push_back(
                    kernels::unit_root(column * kernels::stored_power(row), span * radix));
            }
        }
        span *= radix;
    }
    return {fit.seating, bits_of(fit.length), static_cast<int32_t>(list.size()),
            fit.is_mixed ? tables.add_bytes(std::as_bytes(std::span(list))) : nullptr,
            tables.add(std::ssize(twiddles),
                       [&](int64_t index) { return twiddles[static_cast<size_t>(index)]; })};
}

driver::Function proven_kernel(const Tables& tables, const Fit& fit, const kernels::Stages& stages,
                               BlockProof& prove) {
    device::Context& context = tables.context();
    driver::Function function = context.find_kernel(fit.kernel, fit.shared_bytes);
    proofs::require_right(context.device().facts(), fit.kernel, fit.length, [&] {
        return prove({context, function, tables.is_double(), fit.length, stages, fit.shared_bytes});
    });
    return function;
}

}  // namespace gpuship::transform
