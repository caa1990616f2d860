// A task folds the blocks that belong to a box of outputs. If there are few such boxes, each is cut
// into stretches, whose tallies are joined in order. Neither depends on the number of threads.
#include <cmath>
#include <numeric>

#include "elementwise/cpu_map.hpp"
#include "elementwise/host_copies.hpp"
#include "ops/reduce/backend.hpp"

namespace gpuship::reduce {
namespace {

constexpr int64_t most_stretches = 64;  // of all the boxes together

// How one call is walked.
struct Route {
    Route(const Spec& spec, const Call& call)
        : tracks(spec.operands, call), place_steps(spec.place_steps()) {
        const Axes order = spec.order();
        const OperandSet read = spec.formula->read;
        const Walk outputs = spec.walk(among(order, ~spec.folded), read | spec.written, {}, &call);
        const Walk terms = spec.walk(among(order, spec.folded), read, place_steps, &call);
        extents = outputs.merged(terms.merged(call.box.extents));
        std::ranges::copy_if(order, std::back_inserter(axes),
                             [&](size_t axis) { return extents[axis] != 1; });
        block = box_of(extents, axes, block_elements);
        // Places must come in order.
        if (axes.size() > 1 &&
            !(spec.has_places() && spec.folded[axes[0]] && spec.folded[axes[1]])) {
            axes = with_long_runs(axes, block);
        }
        kept = among(axes, ~spec.folded);
        folded = terms.dimensions;
    }

    Tracks tracks;
    PerAxis place_steps;
    PerAxis extents{};
    PerAxis block{};
    Axes axes;  // of a block's columns
    Axes kept;
    Axes folded;
};

class CpuFold final : public Backend {
public:
    CpuFold(device::Context& context, const Spec& spec)
        : threads_(context.cpu_threads()),
          spec_(spec),
          parts_(spec.term_type.parts()),
          is_real_(is_real(spec.term_type.part)),
          fold_(loops_.fold(spec.folding(), is_real_)),
          widen_(loops_.step(scalar::Op::Convert, spec.tally_type().part, spec.term_type.part)),
          thread_count_(enlist_for(threads_, spec)),
          formula_(*spec.formula, thread_count_),
          finishing_formula_(spec.finishing(spec.tally_type())),
          finishing_(*finishing_formula_, thread_count_),
          copies_(context, spec.operands),
          wide_(thread_count_ * block_elements),
          tallies_(4 * block_elements *
                   std::clamp<int64_t>(count_of(spec.extents) / block_elements, thread_count_,
                                       std::max<int64_t>(most_stretches, thread_count_))) {}

    void run(const Call& call, driver::Stream stream) override {
        copies_.run(call, spec_.written, stream, [&](const Call& reached) { fold(reached); });
    }

    [[nodiscard]] gpu_plan_info info() const override {
        return plan::cpu_plan_info(
            formula_.bytes() + finishing_.bytes() + wide_.bytes() + tallies_.bytes(),
            count_of(spec_.extents), thread_count_);
    }

private:
    void fold(const Call& call) {
        const Route route(spec_, call);
        const Boxes outputs(route.extents, route.block, route.kept);
        const Boxes terms(route.extents, route.block, route.folded);
        const int64_t blocks = call.box.extents[0] == 0 ? 0 : terms.count();
        const int thread_count = threads_for(threads_, thread_count_, spec_, call);
        const int64_t length = std::max(
            task_blocks, divide_up(blocks, std::max<int64_t>(most_stretches / outputs.count(), 1)));
        const int64_t stretches = std::max<int64_t>(divide_up(blocks, length), 1);
        const bool prefetches = is_worth_prefetching(call);
        const int64_t tasks = outputs.count() * stretches;
        const auto prefetch = [&](const Box& block) {
            prefetch_block(spec_, spec_.formula->read, route.tracks, block, route.axes);
        };
        threads_.share(thread_count, tasks, [&](int64_t thread, int64_t task) {
            const Box box = outputs.at(task / stretches);
            const int64_t slot = stretches == 1 ? thread : task;
            const int64_t first = task % stretches * length;
            clear(slot, count_of(box.extents));
            const int64_t end = std::min(first + length, blocks);
            for (int64_t number = first; number < end; ++number) {
                if (prefetches && number + 1 < end) {
                    prefetch(terms.at(number + 1, box));
                } else if (prefetches && thread_count == 1 && stretches == 1 && task + 1 < tasks) {
                    // Only a lone thread knows which task it takes next.
                    prefetch(terms.at(0, outputs.at(task + 1)));
                }
                add_block(thread, slot, route, box, terms.at(number, box));
            }
            settle(slot, count_of(box.extents));
            if (stretches == 1) {
                finish(thread, slot, route, box);
            }
        });
        for (int64_t output = 0; stretches > 1 && output < outputs.count(); ++output) {
            const Box box = outputs.at(output);
            for (int64_t later = 1; later < stretches; ++later) {
                join(output * stretches, output * stretches + later, count_of(box.extents));
            }
            settle(output * stretches, count_of(box.extents));
            finish(0, output * stretches, route, box);
        }
    }

    [[nodiscard]] cpu::Tally tally(int64_t slot, size_t part, int64_t output = 0) const {
        int64_t* const values =
            &tallies_[(2 * slot + static_cast<int64_t>(part)) * 2 * block_elements + output];
        return {values, values + block_elements};
    }

    void clear(int64_t slot, int64_t count) const {
        for (size_t part = 0; part < parts_; ++part) {
            const auto bytes = static_cast<size_t>(8 * count);
            std::memset(tally(slot, part).values, 0, bytes);
            std::memset(tally(slot, part).seconds, spec_.folding() == cpu::Folding::Sum ? 0 : -1,
                        bytes);
        }
    }

    void add_block(int64_t thread, int64_t slot, const Route& route, const Box& box,
                   const Box& block) const {
        formula_.compute(thread, spec_, route.tracks, block, route.axes);
        const PerAxis output_steps = packed_steps(box.extents, route.kept);
        const size_t along = route.axes.empty() ? 0 : route.axes[0];
        const auto add =
            route.axes.empty() || spec_.folded[along] ? fold_.into_one : fold_.into_each;
        int64_t* const wide = &wide_[thread * block_elements];
        for (size_t part = 0; part < parts_; ++part) {
            const std::byte* const terms = formula_.result(thread, part);
            widen_(wide, terms, terms, terms, round_up(count_of(block.extents), cpu::column_grain));
            for_each_run(block, route.axes, [&](int64_t done, const PerAxis& at, int64_t length) {
                int64_t output = 0;
                int64_t place = 0;
                for (size_t axis = 0; axis < at.size(); ++axis) {
                    output += (at[axis] - box.first[axis]) * output_steps[axis];
                    place += at[axis] * route.place_steps[axis];
                }
                add(tally(slot, part, output),
                    {wide + done, length, place, route.place_steps[along]});
            });
        }
    }

    // Gives sums back what rounding took from them. An infinite one has lost nothing.
    void settle(int64_t slot, int64_t count) const {
        for (size_t part = 0; is_real_ && spec_.folding() == cpu::Folding::Sum && part < parts_;
             ++part) {
            auto* const sums = static_cast<double*>(tally(slot, part).values);
            auto* const lost = static_cast<double*>(tally(slot, part).seconds);
            for (int64_t output = 0; output < count; ++output) {
                const double own = std::exchange(lost[output], 0);
                sums[output] += std::isfinite(own) ? own : 0;
            }
        }
    }

    void join(int64_t slot, int64_t later, int64_t count) const {
        for (size_t part = 0; part < parts_; ++part) {
            for (int64_t output = 0; output < count; ++output) {
                const cpu::Tally other = tally(later, part, output);
                int64_t place = 0;
                std::memcpy(&place, other.seconds, sizeof place);
                fold_.into_one(tally(slot, part, output), {other.values, 1, place, 0});
            }
        }
    }

    void finish(int64_t thread, int64_t slot, const Route& route, const Box& box) const {
        const int64_t count = count_of(box.extents);
        const auto write = [&](size_t operand, void* re, void* im) {
            const formula::DataType type = spec_.operands[operand].type;
            if (route.tracks.tracks[operand].start != nullptr) {
                move_block(loops_.scatter(type.stored(), type.is_complex),
                           route.tracks.tracks[operand], type, box, route.kept,
                           static_cast<std::byte*>(re), static_cast<std::byte*>(im));
            }
        };
        for (size_t part = 0; part < parts_; ++part) {
            std::memcpy(finishing_.input(thread, 0, part), tally(slot, part).values,
                        static_cast<size_t>(8 * count));
        }
        if (finishing_formula_->read[1]) {
            PerAxis divisor = route.tracks.tracks[spec_.third()].steps;
            loops_.gather(scalar::Type::F64, false)(finishing_.input(thread, 1, 0), nullptr,
                                                    divisor.data(), 0, count);
        }
        finishing_.run(thread, count);
        write(spec_.values(), finishing_.result(thread, 0),
              finishing_.result(thread, finishing_formula_->results.size() - 1));
        write(spec_.places(), tally(slot, 0).seconds, tally(slot, 0).seconds);
    }

    const cpu::ColumnLoops& loops_ = cpu::instruction_set().columns;
    cpu::Threads& threads_;
    Spec spec_;
    size_t parts_;
    bool is_real_;
    cpu::Fold fold_;
    cpu::Step widen_;
    int thread_count_;
    CpuFormula formula_;
    std::shared_ptr<const formula::Formula> finishing_formula_;
    CpuFormula finishing_;
    HostCopies copies_;
    cpu::Buffer<int64_t> wide_;     // a column for each thread
    cpu::Buffer<int64_t> tallies_;  // four columns for each thread or stretch
};

}  // namespace

std::unique_ptr<Backend> make_cpu_fold(device::Context& context, const Spec& spec) {
    return std::make_unique<CpuFold>(context, spec);
}

}  // namespace gpuship::reduce
