#include "elementwise/cpu_map.hpp"

namespace gpuship::elementwise {
namespace {

int64_t tasks_of(const PerAxis& extents) {
    return divide_up(count_of(extents), task_blocks * block_elements);
}

// Moving an element takes about as long as 16 operations.
double operations_of(const Job& job, const PerAxis& extents) {
    return static_cast<double>(count_of(extents)) * static_cast<double>(job.formula->cost + 16);
}

// If an array lies across the order of the results, a block has some whole lines of the cache of
// both.
PerAxis block_for(const Job& job, const Walk& walk, const PerAxis& extents) {
    PerAxis block = box_of(extents, walk.dimensions, block_elements);
    for_each(job.formula->read, [&](size_t index) {
        const Strided& shape = job.operands[index].shape;
        const size_t across = walk.dimension_of[memory_order(shape)[0]];
        if (walk.dimensions.size() > 1 && shape.extents[walk.dimensions[0]] > 1 &&
            block[across] < std::min<int64_t>(extents[across], 16)) {
            block = box_of(extents, among(walk.dimensions, ~AxisSet().set(across)),
                           block_elements / std::min<int64_t>(extents[across], 16));
            block[across] = std::min<int64_t>(extents[across], 16);
        }
    });
    return block;
}

}  // namespace

int enlist_for(cpu::Threads& threads, const Job& job) {
    return threads.enlist(tasks_of(job.extents), operations_of(job, job.extents));
}

int threads_for(const cpu::Threads& threads, int enlisted, const Job& job, const Call& call) {
    return std::min(
        enlisted, threads.worth(tasks_of(call.box.extents), operations_of(job, call.box.extents)));
}

CpuMap::CpuMap(cpu::Threads& threads, Job job)
    : threads_(threads),
      job_(std::move(job)),
      thread_count_(enlist_for(threads, job_)),
      formula_(*job_.formula, thread_count_) {}

void CpuMap::operator()(const Call& call) const {
    const Tracks tracks(job_.operands, call);
    const Walk walk =
        job_.walk(job_.order_of(job_.written), job_.formula->read | job_.written, {}, &call);
    const PerAxis extents = walk.merged(call.box.extents);
    const PerAxis size = block_for(job_, walk, extents);
    const Boxes blocks(extents, size, walk.dimensions);
    const Axes axes = with_long_runs(walk.dimensions, size);
    const bool prefetches = is_worth_prefetching(call);
    const auto write_block = [&](int64_t thread, int64_t number, bool is_last) {
        const Box block = blocks.at(number);
        const auto prefetch = [&](OperandSet operands) {
            if (prefetches && !is_last) {
                prefetch_block(job_, operands, tracks, blocks.at(number + 1), axes);
            }
        };
        prefetch(job_.formula->read);
        formula_.compute(thread, job_, tracks, block, axes);
        prefetch(job_.written);
        size_t result = 0;
        for_each(job_.written, [&](size_t operand) {
            const formula::DataType type = job_.operands[operand].type;
            move_block(cpu::instruction_set().columns.scatter(type.stored(), type.is_complex),
                       tracks.tracks[operand], type, block, axes, formula_.result(thread, result),
                       formula_.result(thread, result + type.parts() - 1));
            result += type.parts();
        });
    };
    threads_.share(threads_for(threads_, thread_count_, job_, call),
                   divide_up(blocks.count(), task_blocks), [&](int64_t thread, int64_t task) {
                       const int64_t end = std::min((task + 1) * task_blocks, blocks.count());
                       for (int64_t number = task * task_blocks; number < end; ++number) {
                           write_block(thread, number, number + 1 == end);
                       }
                   });
}

}  // namespace gpuship::elementwise
