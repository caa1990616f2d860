#include "transform/generated_pass.hpp"

namespace gpuship::transform {

PassSetting::PassSetting(const PassShape& shape, const codegen::Schedule& schedule)
    : length_(shape.length), block_lines_(schedule.lines) {
    const Numbering numbering = numbering_of(shape);
    batch_factor_ = numbering.batch_factor;
    lines_per_item_ = numbering.lines_per_item;
    const bool is_real =
        shape.kind == codegen::Kind::RealForward || shape.kind == codegen::Kind::RealInverse;
    trial_numbers_ = round_up((is_real ? 1 : 2) * shape.length + 2, 4);
    fixed_.source_stride = shape.source.stride;
    fixed_.target_stride = shape.target.stride;
    fixed_.spacing = shape.spacing;
    fixed_.whole_length = shape.whole_length;
    fixed_.source_count = shape.source.count;
    fixed_.target_count = shape.target.count;
}

void PassSetting::fill(GeneratedArguments& arguments, int64_t batch) const {
    const GeneratedArguments given = std::exchange(arguments, fixed_);
    arguments.chirp = given.chirp;
    arguments.responses = given.responses;
    arguments.batch_lines = kernels::Divisor::of(std::max<int64_t>(batch * batch_factor_, 1));
    arguments.lines = static_cast<int32_t>(batch * lines_per_item_);
}

void PassSetting::fill_trial(GeneratedArguments& arguments, const std::byte* inputs,
                             std::byte* results) const {
    arguments.source = arguments.chirp = arguments.responses = inputs;
    arguments.target = results;
    arguments.whole_length = length_;
    arguments.source_count = arguments.target_count = length_ / 2 + 1;
    arguments.scale = 0.75;
    arguments.sign = -1;
    arguments.lines = 1;
}

}  // namespace gpuship::transform
