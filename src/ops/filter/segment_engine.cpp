#include "ops/filter/segment_engine.hpp"

namespace gpuship::filter {

SegmentEngine::SegmentEngine(device::Context& context, const Spec& given, const Method& chosen,
                             int64_t samples)
    : Engine(context, given, samples, chosen.unit),
      method(chosen),
      responses_(tables.reserve(spec.filters() * method.length * complex_bytes())) {
    if (method.copies) {
        const int64_t pitch = round_up(divide_up(tile_frames(), spec.decimation), 16);
        copies_.emplace(Copies{
            {tables, spec.input.type.value, tile_channels(), tile_frames() + overlap()},
            stream::rows_at(tables.reserve(tile_channels() * pitch * spec.output_type().bytes()),
                            tile_channels(), pitch / stream::Packing::of(spec.output_type()).step),
            {context, spec.output_type()}});
    }
}

void SegmentEngine::cut_taps(const kernels::Signal& taps, driver::Stream stream) const {
    cut(taps, {0, 0, 1, method.length, {}},
        stream::rows_at(responses_, spec.filters(), method.length), stream);
}

void SegmentEngine::filter(const TileJob& tile) {
    const int64_t rows =
        tile.job.kept.count == 0 ? 0 : tile.channels() * divide_up(tile.frames, method.unit);
    if (!copies_) {
        launch(tile, rows);
    } else if (rows != 0) {
        TileJob planar = tile;
        planar.job.signal =
            copies_->input(tile.job.signal, tile.channels(), tile.job.begin - overlap(),
                           tile.frames + overlap(), tile.stream);
        const kernels::Rows& output = copies_->output;
        planar.job.kept.target = output.data;
        planar.job.kept.channel_stride =
            output.channel_stride * stream::Packing::of(spec.output_type()).step;
        planar.job.kept.stride = 1;
        launch(planar, rows);
        TileJob whole = tile;
        whole.job.kept.phase = 0;
        whole.job.kept.decimation = {};
        copies_->keep(whole, output, 0, tile.job.kept.count, false);
    }
}

}  // namespace gpuship::filter
