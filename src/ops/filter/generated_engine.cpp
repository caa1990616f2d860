// Overlap-save on generated kernels: one if a segment fits in a block, and else the passes of a
// long convolution, of which the first reads the signal and the last writes the result.
#include "codegen/schedule_search.hpp"
#include "ops/filter/segment_draft.hpp"
#include "ops/filter/segment_engine.hpp"
#include "transform/circular_convolution.hpp"
#include "transform/generated_pass.hpp"
#include "transform/recipe.hpp"

namespace gpuship::filter {
namespace {

class GeneratedEngine final : public SegmentEngine {
public:
    GeneratedEngine(device::Context& context, const Spec& given, const Method& chosen,
                    int64_t samples)
        : SegmentEngine(context, given, chosen, samples),
          is_long_(method.algorithm == Algorithm::Long),
          rows_(tables.reserve(is_long_ ? tile_rows() * method.length * complex_bytes() : 0)) {
        const codegen::Card card = transform::card_of(context);
        const transform::Recipe recipe = recipe_for(card);
        for (const transform::PassShape& shape : recipe.passes) {
            const codegen::Schedule schedule = schedule_for(shape, card);
            threads_ = schedule.block.threads;
            passes_.emplace_back(tables, shape, schedule,
                                 fusion_for(shape, &shape == &recipe.passes.front(),
                                            &shape == &recipe.passes.back()));
        }
        analyse_.emplace(tables, recipe.lengths);
    }

    void set_taps(const kernels::Signal& taps, driver::Stream stream) override {
        cut_taps(taps, stream);
        (*analyse_)(responses(), spec.filters(), stream);
    }

    [[nodiscard]] bool is_one_launch() const override { return !is_long_ && !method.copies; }
    [[nodiscard]] bool is_generated() const override { return true; }

private:
    using Pass = transform::GeneratedPass<SegmentArguments>;

    [[nodiscard]] transform::Recipe recipe_for(const codegen::Card& card) const {
        transform::PassShape shape = stream::segments_shape(
            stream::SignalLayout::of(spec, method.copies), spec.tap_type.as_complex(),
            method.length, tile_rows(), has_columns());
        shape.kind = codegen::Kind::Convolution;
        shape.target = shape.source;
        shape.axes[0].step.target = shape.axes[0].step.source;
        shape.extra_work = spec.mixes ? 18 : 6;
        if (!is_long_) {
            return {{shape}, {method.length}};
        }
        const auto middle_steps = [](int64_t length) { return std::vector<int64_t>{length, 1}; };
        return transform::rank_convolutions({shape, middle_steps}, {&method.length, 1}, card).at(0);
    }

    // The model does not know how far apart the frames are, so it may take too few channels.
    [[nodiscard]] codegen::Schedule schedule_for(const transform::PassShape& shape,
                                                 const codegen::Card& card) const {
        codegen::Schedule best = transform::schedule_for(shape, card);
        const int64_t least = stream::least_channels_together(spec);
        if (has_columns() && best.lines < least && tile_rows() >= least * card.multiprocessors) {
            codegen::for_each_schedule(job_of(shape), card, 6, [&](const codegen::Schedule& other) {
                if (other.lines == least && (best.lines < least || other.seconds < best.seconds)) {
                    best = other;
                }
            });
        }
        return best;
    }

    [[nodiscard]] Pass::Fusion fusion_for(const transform::PassShape& shape, bool is_first,
                                          bool is_last) const {
        Pass::Fusion fusion;
        fusion.stem = "filter";
        fusion.write = [=, this](transform::PassDraft& draft, const SegmentArguments& fields) {
            write_kernel(draft, fields, is_first, is_last);
        };
        const auto trial = [this, length = shape.length](bool is_inside) {
            return [=, this](SegmentArguments& arguments) {
                return fill_trial(arguments, length, is_inside);
            };
        };
        // A few numbers that decimation has kept may all happen to be small beside their errors.
        fusion.looseness = is_last && 16 * spec.decimation > shape.length ? 64 : 1;
        fusion.trials = {trial(true)};
        if (is_first) {
            fusion.trials.emplace_back(trial(false));
        }
        if (is_one_launch()) {
            // The history alone, since an error in it is small beside the results of a line.
            fusion.trials.emplace_back([with_line = trial(false)](SegmentArguments& arguments) {
                with_line(arguments);
                arguments.working_blocks = 0;
                return 1;
            });
        }
        fusion.more_results = is_one_launch() ? 2 * 1024 : 0;
        return fusion;
    }

    void write_kernel(transform::PassDraft& draft, const SegmentArguments& fields, bool is_first,
                      bool is_last) const {
        SegmentDraft segments(draft, fields, spec, method, tile_frames());
        codegen::Ends ends = draft.array_ends();
        ends.response = draft.response_from(
            [&](const transform::PassDraft::Line& line) { return segments.response_of(line); });
        if (is_first) {
            ends.read = [&](std::span<const codegen::Point> points) {
                return segments.read(points);
            };
        }
        if (is_last) {
            // The last of several passes leaves the conjugate.
            ends.write = [&](const codegen::Point& point, const codegen::Complex& value) {
                segments.write(point, is_long_ ? conj(value) : value);
            };
        }
        if (is_one_launch()) {
            codegen::Program& program = draft.program();
            const codegen::Condition has_lines =
                program.block() < program.whole(fields.working_blocks, 0, INT32_MAX);
            when(!has_lines, [&] {
                segments.save_history();
                segments.raise_flag();
                program.graph().exit();
            });
        }
        draft.write(ends);
        if (is_one_launch()) {
            segments.raise_flag();
        }
    }

    // One line of `length`, and a block that saves some history.
    int fill_trial(SegmentArguments& arguments, int64_t length, bool is_inside) const {
        arguments.overlap = is_long_ ? length / 4 : overlap();
        arguments.hop = length - arguments.overlap;
        const int64_t unit = arguments.hop * (is_paired(spec) ? 2 : 1);
        arguments.signal = stream::SignalArguments::for_trial(arguments.source,
                                                              arguments.overlap + unit, is_inside);
        arguments.count = static_cast<int32_t>(divide_up(unit, spec.decimation));
        arguments.next_history =
            static_cast<std::byte*>(arguments.target) + length * complex_bytes();
        arguments.history_start = -8;
        arguments.working_blocks = 1;
        return is_one_launch() ? 2 : 1;
    }

    void launch(const TileJob& tile, int64_t rows) const override {
        const kernels::FilterJob& job = tile.job;
        SegmentArguments arguments;
        arguments.responses = responses(tile.first_channel);
        arguments.signal =
            stream::SignalArguments::of(job.signal, tile.channels(), job.begin - overlap());
        arguments.signal.set_mixer(tile.mixer);
        arguments.hop = hop();
        arguments.overlap = overlap();
        arguments.channel_stride = job.kept.channel_stride;
        arguments.frame_stride = job.kept.stride;
        arguments.count = job.kept.count;
        arguments.phase = job.kept.phase;
        arguments.next_history = job.next_history;
        arguments.history_start = job.history_end - history_length(spec) - job.signal.origin;
        arguments.working_blocks = static_cast<int32_t>(passes_[0].setting().blocks_for(rows));
        const int64_t saving_blocks =
            job.next_history == nullptr
                ? 0
                : divide_up(tile.channels() * history_length(spec), threads_);
        if (is_one_launch()) {
            arguments.flags = tile.flow->flags_for(arguments.working_blocks + saving_blocks);
            arguments.has_flags = arguments.flags != nullptr ? 1 : 0;
        }
        for (const Pass& pass : passes_) {
            auto* target =
                &pass == &passes_.back() ? static_cast<std::byte*>(job.kept.target) : rows_;
            pass({rows_, target, rows, false, 1, tile.stream}, arguments, saving_blocks);
        }
    }

    bool is_long_;
    std::byte* rows_;
    std::vector<Pass> passes_;
    int threads_ = 0;  // in a block of the last
    std::optional<transform::Analyser> analyse_;
};

}  // namespace

std::unique_ptr<Engine> make_generated_engine(device::Context& context, const Spec& spec,
                                              const Method& method, int64_t samples) {
    return std::make_unique<GeneratedEngine>(context, spec, method, samples);
}

}  // namespace gpuship::filter
