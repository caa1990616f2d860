#include "elementwise/cpu_formula.hpp"

#include <numeric>

#include "codegen/constants.hpp"
#include "cpu/prefetch.hpp"

namespace gpuship::elementwise {
namespace {

// The gap keeps columns from competing for the same sets of the cache.
constexpr int64_t column_bytes = 8 * block_elements + 192;

int64_t element_at(const Tracks::Track& track, const PerAxis& place) {
    return std::inner_product(place.begin(), place.end(), track.steps.begin(), int64_t{0});
}

}  // namespace

Axes with_long_runs(Axes axes, const PerAxis& block) {
    if (axes.size() > 1 && block[axes[0]] < std::min<int64_t>(16, block[axes[1]])) {
        std::swap(axes[0], axes[1]);
    }
    return axes;
}

void move_block(cpu::Move move, const Tracks::Track& track, formula::DataType type,
                const Box& block, const Axes& axes, std::byte* re, std::byte* im) {
    const int64_t bytes = type.bytes();
    const int64_t held = bytes_of(held_as(type.stored()));
    const int64_t step = axes.empty() ? 0 : track.steps[axes[0]] * bytes;
    auto* const start = static_cast<std::byte*>(const_cast<void*>(track.start));
    for_each_run(block, axes, [&](int64_t done, const PerAxis& place, int64_t length) {
        move(re + done * held, im + done * held, start + element_at(track, place) * bytes, step,
             length);
    });
}

void prefetch_block(const Job& job, OperandSet operands, const Tracks& tracks, const Box& block,
                    const Axes& axes) {
    for_each(operands, [&](size_t operand) {
        const Tracks::Track& track = tracks.tracks[operand];
        if (job.operands[operand].is_scalar || axes.empty() || track.steps[axes[0]] != 1) {
            return;
        }
        const int64_t bytes = job.operands[operand].type.bytes();
        const auto* const start = static_cast<const std::byte*>(track.start);
        for_each_run(block, axes, [&](int64_t, const PerAxis& place, int64_t length) {
            cpu::prefetch(start + element_at(track, place) * bytes, length * bytes);
        });
    });
}

CpuFormula::CpuFormula(const formula::Formula& formula, int threads) {
    const cpu::ColumnLoops& loops = cpu::instruction_set().columns;
    for_each(formula.read, [&](size_t operand) {
        inputs_[operand] = {column_count_, column_count_ + 1};
        column_count_ += 2;
    });
    for (size_t axis = 0; axis < 4; ++axis) {
        inputs_.back()[axis] = formula.indexed[axis] ? column_count_++ : 0;
    }
    // The last step that needs each node. A result, or a constant, keeps its column.
    std::vector<codegen::Value> last_uses(formula.graph.nodes().size());
    for (const codegen::Value step : formula.steps) {
        for (const codegen::Value input : step->inputs) {
            if (input != nullptr && input->op != codegen::Op::Constant) {
                last_uses[input->number] = step;
            }
        }
    }
    for (const codegen::Value result : formula.results) {
        last_uses[result->number] = nullptr;
    }

    std::vector<int64_t> columns(last_uses.size());
    std::vector<int64_t> spare;
    for (const codegen::Value step : formula.steps) {
        int64_t& own = columns[step->number];
        if (step->op == codegen::Op::Parameter) {
            const auto leaf = formula::Leaf::of(step);
            own = inputs_[leaf.operand][leaf.part];
            continue;
        }
        if (step->op == codegen::Op::Constant || spare.empty()) {
            own = column_count_++;
        } else {
            own = spare.back();
            spare.pop_back();
        }
        if (step->op == codegen::Op::Constant) {
            continue;
        }
        Step& made = steps_.emplace_back(
            Step{loops.step(step->op, step->type, step->inputs[0]->type), own, {}});
        for (size_t which = 0; which < made.inputs.size(); ++which) {
            const codegen::Value input = step->inputs[step->inputs[which] != nullptr ? which : 0];
            made.inputs[which] = columns[input->number];
            if (last_uses[input->number] == step) {
                last_uses[input->number] = nullptr;
                spare.push_back(columns[input->number]);
            }
        }
    }
    for (const codegen::Value result : formula.results) {
        results_.push_back(columns[result->number]);
    }

    columns_ = cpu::Buffer<std::byte>(threads * column_count_ * column_bytes);
    std::fill_n(columns_.get(), columns_.size(), std::byte{});
    for (const codegen::Value step : formula.steps) {
        for (int thread = 0; step->op == codegen::Op::Constant && thread < threads; ++thread) {
            loops.gather(step->type, false)(column(thread, columns[step->number]), nullptr,
                                            bytes_in(*step).data(), 0, block_elements);
        }
    }
}

std::byte* CpuFormula::column(int64_t thread, int64_t number) const {
    return &columns_[(thread * column_count_ + number) * column_bytes];
}

std::byte* CpuFormula::input(int64_t thread, size_t operand, size_t part) const {
    return column(thread, inputs_[operand][part]);
}

std::byte* CpuFormula::result(int64_t thread, size_t index) const {
    return column(thread, results_[index]);
}

void CpuFormula::run(int64_t thread, int64_t count) const {
    count = round_up(count, cpu::column_grain);
    for (const auto& [loop, own, inputs] : steps_) {
        loop(column(thread, own), column(thread, inputs[0]), column(thread, inputs[1]),
             column(thread, inputs[2]), count);
    }
}

void CpuFormula::compute(int64_t thread, const Job& job, const Tracks& tracks, const Box& block,
                         const Axes& axes) const {
    const cpu::ColumnLoops& loops = cpu::instruction_set().columns;
    const int64_t count = count_of(block.extents);
    for_each(job.formula->read, [&](size_t operand) {
        const formula::DataType type = job.operands[operand].type;
        const Tracks::Track& track = tracks.tracks[operand];
        if (!job.operands[operand].is_scalar) {
            return move_block(loops.gather(type.stored(), type.is_complex), track, type, block,
                              axes, input(thread, operand, 0), input(thread, operand, 1));
        }
        for (size_t part = 0; part < type.parts(); ++part) {
            loops.gather(held_as(type.stored()), false)(input(thread, operand, part), nullptr,
                                                        const_cast<int64_t*>(&track.steps[part]), 0,
                                                        count);
        }
    });
    for (size_t axis = 0; axis < 4; ++axis) {
        if (!job.formula->indexed[axis]) {
            continue;
        }
        auto* const indices =
            reinterpret_cast<int64_t*>(input(thread, formula::most_operands, axis));
        const int64_t step = !axes.empty() && axes[0] == axis ? 1 : 0;
        for_each_run(block, axes, [&](int64_t done, const PerAxis& place, int64_t length) {
            const int64_t first = tracks.first[axis] + place[axis];
            for (int64_t index = 0; index < length; ++index) {
                indices[done + index] = first + index * step;
            }
        });
    }
    run(thread, count);
}

}  // namespace gpuship::elementwise
