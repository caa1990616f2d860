#include "signal/overlap_save.hpp"

#include <bit>

namespace gpuship::signal {
namespace {

int64_t power_of_two_from(int64_t value) {
    return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value)));
}

}  // namespace

int64_t transform_length(const FilterSpec& spec) {
    // Short transforms are limited by memory, so a wasted quarter matters more than their length.
    // Long ones must fit the card, and get by with a half.
    const int64_t overlap = spec.overlap();
    const int64_t length =
        power_of_two_from(std::max<int64_t>(overlap * (overlap < (1 << 16) ? 4 : 2), 4096));
    const int64_t one_block = power_of_two_from(std::max<int64_t>(overlap + spec.block_frames, 64));
    // A longer call than the expected block must still advance by a fair part of each transform.
    return spec.block_frames == 0
               ? length
               : std::min(length, std::max(one_block, power_of_two_from(overlap + overlap / 8)));
}

int64_t OverlapSave::largest_tile(const FilterSpec& spec) {
    const int64_t length = transform_length(spec);
    const bool on_device = spec.input_memory == runtime::Memory::Device &&
                           spec.output_memory == runtime::Memory::Device;
    const int64_t bytes = runtime::host_piece_bytes * (on_device ? 4 : 1);
    const int64_t rows = std::max<int64_t>(bytes / (length * spec.output_type().bytes()), 1);
    const int64_t block_rows =
        std::min(divide_up(spec.block_frames, length - spec.overlap()), rows);
    return spec.block_frames == 0 ? rows : std::min(rows, spec.channels * block_rows);
}

OverlapSave::OverlapSave(runtime::Context& context, const FilterSpec& spec, int64_t rows)
    : stream_(context.stream()),
      shares_taps_(!spec.taps_per_channel),
      length_(transform_length(spec)),
      overlap_(spec.overlap()),
      hop_(length_ - overlap_),
      tile_channels_(std::min(spec.channels, rows)),
      tile_segments_(rows / tile_channels_) {
    const Element row = spec.output_type();
    const Element bin = row.as_complex();
    bins_ = row.is_complex ? length_ : length_ / 2 + 1;
    row_bytes_ = bins_ * bin.bytes();
    row_stride_ = row_bytes_ / row.bytes();
    segment_samples_ =
        context.kernel<kernels::SegmentArguments>("segment", {spec.sample_type, row});
    segment_taps_ = context.kernel<kernels::SegmentArguments>("segment", {spec.tap_type, row});
    copy_samples_ =
        context.kernel<kernels::SegmentArguments>("segment", {spec.sample_type, spec.sample_type});
    multiply_ = context.kernel<kernels::MultiplyArguments>("multiply", {bin});
    keep_ = context.kernel<kernels::KeepArguments>("keep", {row});

    rows = tile_channels_ * tile_segments_;
    responses_ = {context.device(), spec.filters() * row_bytes_};
    rows_ = {context.device(), rows * row_bytes_};
    const cufft::Layout samples{{row_stride_}, 1, row_stride_};
    const cufft::Layout bins{{bins_}, 1, bins_};
    forward_ = {context, {row, bin, 1, {length_}, samples, bins}, rows};
    if (!row.is_complex) {
        inverse_ = {context, {bin, row, 1, {length_}, bins, samples}, rows};
    }
}

kernels::SegmentArguments OverlapSave::segments_of(const Source& source, std::byte* rows,
                                                   int64_t first, int64_t segments) const {
    const Strided& shape = source.samples.shape;
    return {source.channels() * segments * length_,
            source.samples.data,
            source.origin,
            shape.extents[source.axes.frame],
            shape.strides[source.axes.channel],
            shape.strides[source.axes.frame],
            source.history,
            overlap_,
            rows,
            row_stride_,
            length_,
            segments,
            first,
            hop_};
}

void OverlapSave::set_taps(const Source& taps, int64_t first_filter) const {
    std::byte* responses = responses_.get() + first_filter * row_bytes_;
    segment_taps_(segments_of(taps, responses, 0, 1), stream_);
    forward_.run(false, taps.channels(), responses, responses);
}

void OverlapSave::filter(const Source& source, int64_t first_channel, const Span& span,
                         const runtime::View& output) const {
    const int64_t segments = divide_up(span.end - span.begin, hop_);
    const int64_t channels = source.channels();
    const int64_t rows = channels * segments;
    std::byte* const data = rows_.get();
    segment_samples_(segments_of(source, data, span.begin - overlap_, segments), stream_);
    forward_.run(false, rows, data, data);
    multiply_(
        {rows * bins_, data, responses_.get() + (shares_taps_ ? 0 : first_channel * row_bytes_),
         shares_taps_ ? 0 : bins_, bins_, segments, 1 / static_cast<double>(length_)},
        stream_);
    (bins_ == length_ ? forward_ : inverse_).run(true, rows, data, data);
    keep_(
        {output.shape.count(), data, row_stride_, segments, overlap_, hop_, span.first - span.begin,
         span.decimation, output.data, channels, output.shape.extents[source.axes.frame],
         output.shape.strides[source.axes.channel], output.shape.strides[source.axes.frame]},
        stream_);
}

void OverlapSave::save_history(const Source& source, int64_t end, std::byte* history) const {
    kernels::SegmentArguments arguments = segments_of(source, history, end - overlap_, 1);
    arguments.count = source.channels() * overlap_;
    arguments.length = overlap_;
    arguments.row_stride = overlap_;
    copy_samples_(arguments, stream_);
}

}  // namespace gpuship::signal
