// Where a block's points lie in shared memory, and which thread takes which butterfly.
//
// The points are an array with one axis for each stage, whose digit runs along it, and a last axis
// for the lines. A stage transforms its own axis in place, and shares out the others among the
// threads. Gaps between the rows keep the threads of a warp in different banks.
#pragma once

#include "codegen/schedule.hpp"

namespace gpuship::codegen {

template <typename T>
using PerAxis = boost::container::static_vector<T, most_stages + 1>;

struct Arrangement {
    PerAxis<int> extents;
    PerAxis<int> strides;  // in complex elements
    // What a step along each axis adds to the number of a sample, and to that of a bin.
    PerAxis<int64_t> sample_steps;
    PerAxis<int64_t> bin_steps;
    // For each stage the other axes, from the one along which neighbouring threads lie.
    std::vector<PerAxis<size_t>> orders;

    [[nodiscard]] size_t line_axis() const { return extents.size() - 1; }
    [[nodiscard]] int size() const { return extents.back() * strides.back(); }
};

// The first stage meets the samples and the last the bins. Each is told whether it reads or writes
// them as columns in global memory.
Arrangement arrange(const Job& job, const Schedule& schedule, bool sample_columns,
                    bool bin_columns);

}  // namespace gpuship::codegen
