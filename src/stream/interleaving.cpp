#include "stream/interleaving.hpp"

#include "core/powers.hpp"

namespace gpuship::stream {

int64_t channels_together(const Spec& spec) {
    constexpr int64_t sector_bytes = 32;
    return !spec.interleaved || spec.input.channels <= 2
               ? 1
               : std::min(power_of_two_from(spec.input.channels),
                          sector_bytes / spec.sample_type().bytes());
}

int64_t least_channels_together(const Spec& spec) {
    const bool is_wide = spec.input.channels * spec.sample_type().bytes() > 64;
    return divide_up(channels_together(spec), is_wide ? 1 : 2);
}

std::optional<transform::Fit> fit_channels(std::string_view stem, int64_t length, const Spec& spec,
                                           int shared_limit) {
    const transform::Limits limits{spec.input.type.value.is_double, shared_limit};
    const int64_t wanted = channels_together(spec);
    // A multiprocessor should hold two blocks.
    const int64_t most_points = 64 * kibibyte / limits.complex().bytes();
    for (int64_t lines = wanted; lines >= std::max<int64_t>(wanted / 2, 1); lines /= 2) {
        if (wanted == 1 || lines * length <= most_points) {
            if (auto fit = transform::fit_lines(stem, length, lines, limits)) {
                return fit;
            }
        }
    }
    return std::nullopt;
}

PlanarCopy::PlanarCopy(transform::Tables& tables, Element type, int64_t channels, int64_t samples)
    : packing_(Packing::of(type)),
      pitch_(round_up(divide_up(samples, packing_.step), 16)),
      cut_(tables.context(), type.is_double),
      rows_(tables.reserve(channels * pitch_ * type.as_complex().bytes())) {}

kernels::Signal PlanarCopy::operator()(const kernels::Signal& signal, int64_t channels,
                                       int64_t first, int64_t count, driver::Stream stream) const {
    cut_(signal, {first, 0, 1, divide_up(count, packing_.step), packing_},
         rows_at(rows_, channels, pitch_), stream);
    return {rows_,       first, count, 2 * pitch_, signal.parts, nullptr, 0, kernels::Format::Real,
            signal.parts};
}

}  // namespace gpuship::stream
