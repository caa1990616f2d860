// Runs kernels::FusedFilter.
#include "fft/convolver.hpp"
#include "signal/filter_engine.hpp"

namespace gpuship::signal {
namespace {

class FusedFilter final : public FilterEngine {
public:
    FusedFilter(runtime::Context& context, const FilterSpec& given, const FilterMethod& method,
                int64_t samples)
        : FilterEngine(context, given, samples, method.unit),
          method_(method),
          kernel_(tables,
                  fft::fit_tuned("filter", method.length, false, limits_of(tables)).value()),
          analyse_(tables, method.length, method.length),
          responses_(tables.reserve(spec.filters() * method.length * complex_bytes())) {}

    void set_taps(const kernels::Signal& taps) override {
        cut(taps, {0, 0, 1, method_.length, {}},
            rows_at(responses_, spec.filters(), method_.length));
        analyse_(responses_, spec.filters(), stream);
    }

    void filter(const Tile& tile) override {
        const int64_t lines =
            tile.job.kept.count == 0 ? 0 : tile.channels() * divide_up(tile.frames, method_.unit);
        kernels::FusedFilterArguments arguments{
            tile.job, kernel_.stages(), static_cast<int32_t>(lines),
            static_cast<int32_t>(aligned_hop(spec, method_.length)), is_paired(spec) ? 1 : 0};
        kernels::FilterJob& job = arguments.job;
        job.response_stride = response_stride(method_.length);
        job.responses = responses_ + tile.first_channel * job.response_stride * complex_bytes();
        job.working_blocks = static_cast<int32_t>(kernel_.blocks_for(lines));
        kernel_.launch(arguments,
                       job.working_blocks + (job.next_history != nullptr ? tile.channels() : 0),
                       stream);
    }

    [[nodiscard]] bool is_one_launch() const override { return true; }

private:
    FilterMethod method_;
    fft::BlockTransform<kernels::FusedFilterArguments> kernel_;
    fft::Analyser analyse_;
    std::byte* responses_;
};

}  // namespace

std::unique_ptr<FilterEngine> make_fused_filter(runtime::Context& context, const FilterSpec& spec,
                                                const FilterMethod& method, int64_t samples) {
    return std::make_unique<FusedFilter>(context, spec, method, samples);
}

}  // namespace gpuship::signal
