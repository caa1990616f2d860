// A filter's taps, its stream, and the cutting of each call into tiles.
#pragma once

#include "signal/overlap_save.hpp"

namespace gpuship::signal {

// Signals as they came through the ABI.
struct Input {
    runtime::Buffer buffer;
    int64_t frames;
};

struct Output {
    runtime::Buffer buffer;
    int64_t capacity;
};

class FilterPlan {
public:
    FilterPlan(std::shared_ptr<runtime::Context> context, const gpu_filter_desc& desc,
               const runtime::Buffer& taps, int64_t tap_count);
    FilterPlan(const FilterPlan&) = delete;
    FilterPlan& operator=(const FilterPlan&) = delete;
    ~FilterPlan() { context_->finish_quietly(); }

    void set_taps(const runtime::Buffer& taps, int64_t tap_count);

    // What the next three would compute now.
    [[nodiscard]] Span execute_span(int32_t mode, int64_t frames) const;
    [[nodiscard]] Span process_span(int64_t frames) const;
    [[nodiscard]] Span flush_span() const;

    // Each returns the frames produced.
    int64_t execute(int32_t mode, const Input& input, const Output& output);
    int64_t process(const Input& input, const Output& output);
    int64_t flush(const Output& output);
    void reset();

    [[nodiscard]] gpu_plan_info info() const;

private:
    enum class History { Ignore, Read, Extend };

    struct Job {
        runtime::CheckedView input;
        runtime::CheckedView output;
        Span span;
        History history;
    };

    [[nodiscard]] runtime::View check_taps(const runtime::Buffer& taps, int64_t tap_count) const;
    [[nodiscard]] Job check_job(const Input& input, const Output& output, const Span& span,
                                History history) const;
    int64_t run(const Job& job);
    void run_tile(runtime::Flow& flow, const Job& job, int64_t first_channel, int64_t begin);

    std::shared_ptr<runtime::Context> context_;
    FilterSpec spec_;
    SignalAxes axes_;
    // The stream's last frames are in the first. A block writes the second and then swaps them, so
    // one that fails changes nothing.
    std::array<runtime::DeviceMemory, 2> histories_;
    int64_t workspace_bytes_ = 0;
    runtime::Lane input_lane_;
    runtime::Lane output_lane_;
    OverlapSave engine_;
    bool has_taps_ = false;
    // Written while executing, and read by the size queries at any time.
    std::atomic<int64_t> tap_count_{1};
    std::atomic<int64_t> position_{0};
};

}  // namespace gpuship::signal
