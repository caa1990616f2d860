// The ways to do a job in one block, ranked by the model. This is a pure function.
#pragma once

#include "codegen/schedule_model.hpp"

namespace gpuship::codegen {

// The best schedule for each of about `breadth` promising sets of radices, the quickest first.
// There is none if a line does not fit a block.
std::vector<Schedule> rank_schedules(const Job& job, const Card& card, size_t breadth);

// Every one that rank_schedules() considers, in no order.
void for_each_schedule(const Job& job, const Card& card, size_t breadth,
                       const std::function<void(const Schedule&)>& use);

// The lengths from `least` to `most` that have no prime factor above 7.
std::vector<int64_t> smooth_lengths(int64_t least, int64_t most);

}  // namespace gpuship::codegen
