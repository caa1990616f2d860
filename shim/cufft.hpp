// cuFFT. Every function throws Error if it refuses.
#pragma once

#include <array>

#include "core/element.hpp"
#include "core/version.hpp"
#include "shim/driver.hpp"

namespace gpuship::cufft {

shim::Identity identify(const platform::Module& module);
// The rest calls this module from then on.
void bind(const platform::Module& module);

// cuFFT's "advanced layout": element (i, j, k) of item b is at
// b * distance + ((i * embed[1] + j) * embed[2] + k) * stride.
struct Layout {
    std::array<int64_t, 3> embed{};
    int64_t stride = 1;
    int64_t distance = 0;
};

struct Shape {
    Element input_type;
    Element output_type;
    size_t rank = 1;
    std::array<int64_t, 3> lengths{};
    Layout input;
    Layout output;
};

using Plan = int;

Plan create();
void destroy(Plan plan);
// Returns the bytes of work area that the plan needs; it allocates none itself.
uint64_t configure(Plan plan, const Shape& shape, int64_t batch);
void set_stream(Plan plan, driver::Stream stream);
void set_work_area(Plan plan, void* area);
// Unscaled. A complex-to-real transform overwrites its input.
void execute(Plan plan, const Shape& shape, bool inverse, const void* input, void* output);

}  // namespace gpuship::cufft
