// A whole transform of each of a block's lines: real or complex, and of any length that fits.
#pragma once

#include "codegen/network.hpp"

namespace gpuship::codegen {

// Where the points come from and go to. Whatever these record is fused into the kernel. A real
// point has its value in the real part. They are asked only for positions that the job has, and
// only to read lines that exist.
struct Ends {
    Index lines;  // that exist; a last block may have more seats
    Reader read;
    Writer write;
    // For a complex transform or a convolution. Either may be empty.
    Twister before;
    Twister after;
    Reader response;  // for a convolution
};

// A complex transform goes forward. The inverse is that between two conjugations.
void write_transform(Program& program, const Job& job, const Schedule& schedule, const Ends& ends);

}  // namespace gpuship::codegen
