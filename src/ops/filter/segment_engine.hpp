// Overlap-save whose kernels read the signal and write the result themselves. Interleaved channels
// that they cannot take together are first copied to a planar layout, and the result copied back.
#pragma once

#include "ops/filter/engine.hpp"
#include "stream/interleaving.hpp"

namespace gpuship::filter {

class SegmentEngine : public Engine {
public:
    SegmentEngine(device::Context& context, const Spec& given, const Method& chosen,
                  int64_t samples);

    void filter(const TileJob& tile) final;

protected:
    // The tile has `rows` segments, over all its channels.
    virtual void launch(const TileJob& tile, int64_t rows) const = 0;

    [[nodiscard]] int64_t hop() const { return aligned_hop(spec, method.length); }
    [[nodiscard]] int64_t overlap() const { return method.length - hop(); }
    [[nodiscard]] int64_t tile_rows() const {
        return tile_channels() * (tile_frames() / method.unit);
    }
    // Whether neighbouring threads should take neighbouring channels.
    [[nodiscard]] bool has_columns() const {
        return !method.copies && stream::channels_together(spec) != 1;
    }
    // Cuts the taps into a row for each filter, where an Analyser turns them into bins.
    void cut_taps(const kernels::Signal& taps, driver::Stream stream) const;
    [[nodiscard]] std::byte* responses(int64_t first_channel = 0) const {
        return responses_ + first_channel * response_stride(method.length) * complex_bytes();
    }

    Method method;

private:
    struct Copies {
        stream::PlanarCopy input;
        kernels::Rows output;
        Keeper keep;
    };

    std::byte* responses_;
    std::optional<Copies> copies_;
};

}  // namespace gpuship::filter
