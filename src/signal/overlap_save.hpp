// FIR filtering by overlap-save on cuFFT, one tile of channels and frames at a time.
#pragma once

#include "fft/cufft_ladder.hpp"
#include "kernels/overlap_save.hpp"
#include "signal/filter_spec.hpp"

namespace gpuship::signal {

// Some channels of a signal on the device.
struct Source {
    runtime::View samples;
    SignalAxes axes{false};
    int64_t origin = 0;                  // the frame that `samples` starts at
    const std::byte* history = nullptr;  // the overlap before frame 0, or null for silence

    [[nodiscard]] int64_t channels() const { return samples.shape.extents[axes.channel]; }
};

// The transform length: a power of two that wastes little on the overlap.
int64_t transform_length(const FilterSpec& spec);

class OverlapSave {
public:
    // The most rows (segments of one channel) that are worth giving the constructor.
    static int64_t largest_tile(const FilterSpec& spec);

    OverlapSave() = default;
    OverlapSave(runtime::Context& context, const FilterSpec& spec, int64_t rows);

    [[nodiscard]] int64_t tile_channels() const { return tile_channels_; }
    [[nodiscard]] int64_t tile_frames() const { return tile_segments_ * hop_; }
    [[nodiscard]] int64_t bytes() const {
        return rows_.bytes() + responses_.bytes() + forward_.bytes() + inverse_.bytes();
    }

    // Room for one tile's taps on their way in. The next filter() overwrites it.
    [[nodiscard]] std::byte* spare_room() const { return rows_.get(); }

    // Transforms the taps of some filters, up to a tile's channels, given as a signal.
    void set_taps(const Source& taps, int64_t first_filter) const;

    // Writes the kept frames of `span`, at most a tile's, to `output`.
    void filter(const Source& source, int64_t first_channel, const Span& span,
                const runtime::View& output) const;

    // Writes the overlap that ends at frame `end`, as the history of what follows.
    void save_history(const Source& source, int64_t end, std::byte* history) const;

private:
    using SegmentKernel = runtime::Kernel<kernels::SegmentArguments>;

    [[nodiscard]] kernels::SegmentArguments segments_of(const Source& source, std::byte* rows,
                                                        int64_t first, int64_t segments) const;

    driver::Stream stream_ = nullptr;
    bool shares_taps_ = true;
    int64_t length_ = 0;
    int64_t overlap_ = 0;
    int64_t hop_ = 0;
    int64_t bins_ = 0;
    int64_t row_stride_ = 0;  // in samples; real rows are padded to hold their spectra
    int64_t row_bytes_ = 0;
    int64_t tile_channels_ = 0;
    int64_t tile_segments_ = 0;
    SegmentKernel segment_samples_;
    SegmentKernel segment_taps_;
    SegmentKernel copy_samples_;
    runtime::Kernel<kernels::MultiplyArguments> multiply_;
    runtime::Kernel<kernels::KeepArguments> keep_;
    runtime::DeviceMemory responses_;
    runtime::DeviceMemory rows_;
    fft::CufftLadder forward_;
    fft::CufftLadder inverse_;  // for real rows; complex ones use `forward_` both ways
};

}  // namespace gpuship::signal
