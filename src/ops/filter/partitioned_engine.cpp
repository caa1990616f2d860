// Uniformly partitioned overlap-save, for short blocks through long taps.
//
// Time and the taps are both cut into parts of one length. Part q of the result is the inverse
// transform of the sum over p of H[p] * X[q - p], where X[q] is the spectrum of the input's parts
// q - 1 and q. So a block costs its own short transforms, and a product for each tap.
//
// A ring keeps the last spectra. A part that a block ends in is transformed with zeros for what is
// still to come, and again with the next block, so there is no latency. The ring is only a cache:
// when a tile does not follow the last one, it is made again from the history.
#include "ops/filter/engine.hpp"
#include "proofs/proofs.hpp"
#include "transform/engine.hpp"

namespace gpuship::filter {
namespace {

class PartitionedEngine final : public Engine {
public:
    PartitionedEngine(device::Context& context, const Spec& given, int64_t part, int64_t samples)
        // The ring has every channel, so a tile has too.
        : Engine(context, given, std::max(samples, given.input.channels * part), part),
          part_(part),
          packing_(stream::Packing::of(spec.output_type())),
          bins_(stream::bins_of(spec.output_type(), 2 * part)),
          partitions_(divide_up(spec.max_taps, part)),
          tile_parts_(tile_frames() / part + 1),
          slots_(partitions_ - 1 + tile_parts_),
          responses_(reserve_rows(partitions_ * spec.filters())),
          ring_(reserve_rows(slots_ * spec.input.channels)),
          sums_(reserve_rows(tile_parts_ * spec.input.channels)),
          forward_(make_transform(context, false, slots_ * spec.input.channels)),
          inverse_(make_transform(context, true, tile_parts_ * spec.input.channels)),
          combine_(proofs::kernel<kernels::CombineArguments>(context, "combine",
                                                             {spec.tap_type.as_real()})),
          keep_(context, spec.output_type()) {}

    void set_taps(const kernels::Signal& taps, driver::Stream stream) override {
        stream::Segments parts = segments(0, partitions_);
        parts.reach = static_cast<int32_t>(part_);
        cut(taps, parts, stream::rows_at(responses_, spec.filters(), bins_), stream);
        forward_->run(false, partitions_ * spec.filters(), responses_, responses_, stream);
    }

    void filter(const TileJob& tile) override {
        const int64_t start = tile.position + tile.job.begin;
        const int64_t first = start / part_;
        const int64_t end = divide_up(start + tile.frames, part_);
        for (int64_t number = tile.follows ? first : first - partitions_ + 1; number < end;) {
            const int64_t count = std::min(end - number, slots_ - slot_of(number));
            std::byte* rows =
                ring_ + slot_of(number) * spec.input.channels * bins_ * complex_bytes();
            cut(tile.job.signal, segments((number - 1) * part_ - tile.position, count),
                stream::rows_at(rows, spec.input.channels, bins_), tile.stream);
            forward_->run(false, count * spec.input.channels, rows, rows, tile.stream);
            number += count;
        }
        if (tile.job.kept.count == 0) {
            return;
        }
        const int64_t all = (end - first) * spec.input.channels;
        const kernels::Rows sums = stream::rows_at(sums_, spec.input.channels, bins_);
        combine_.sweep({{},
                        sums,
                        ring_,
                        static_cast<int32_t>(slots_),
                        static_cast<int32_t>(slot_of(first)),
                        responses_,
                        response_stride(bins_),
                        spec.filters() * bins_,
                        static_cast<int32_t>(partitions_)},
                       all, bins_, false, tile.stream);
        inverse_->run(true, all, sums_, sums_, tile.stream);
        keep_(tile, sums, part_, part_, false, start % part_);
    }

    [[nodiscard]] int64_t bytes() const override {
        return tables.bytes() + forward_->bytes() + inverse_->bytes();
    }

private:
    std::byte* reserve_rows(int64_t rows) { return tables.reserve(rows * bins_ * complex_bytes()); }

    std::unique_ptr<transform::Engine> make_transform(device::Context& context, bool inverse,
                                                      int64_t rows) const {
        transform::Spec parts = transform::rows_spec(spec.output_type(), 2 * part_, rows, inverse);
        // They are a few short powers of two, whose time is that of launching them.
        parts.is_quick = true;
        return transform::Engine::make(context, GPU_BACKEND_BUILTIN, parts, rows);
    }

    [[nodiscard]] stream::Segments segments(int64_t first, int64_t count) const {
        return {first, part_, count, 2 * part_ / packing_.step, packing_};
    }

    [[nodiscard]] int64_t slot_of(int64_t number) const { return (number + slots_) % slots_; }

    int64_t part_;
    stream::Packing packing_;
    int64_t bins_;
    int64_t partitions_;
    int64_t tile_parts_;  // that a tile can touch
    int64_t slots_;
    std::byte* responses_;
    std::byte* ring_;
    std::byte* sums_;
    std::unique_ptr<transform::Engine> forward_;
    std::unique_ptr<transform::Engine> inverse_;
    device::Kernel<kernels::CombineArguments> combine_;
    Keeper keep_;
};

}  // namespace

std::unique_ptr<Engine> make_partitioned_engine(device::Context& context, const Spec& spec,
                                                const Method& method, int64_t samples) {
    return std::make_unique<PartitionedEngine>(context, spec, method.length, samples);
}

}  // namespace gpuship::filter
