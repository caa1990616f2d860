// A gpu_gemm_desc, checked and restated in column-major order. A row-major product is the
// column-major one with A and B, and m and n, exchanged.
#pragma once

#include <gpuship/gemm.h>

#include "core/element.hpp"
#include "runtime/view.hpp"

namespace gpuship::gemm {

// The axes of a matrix's shape. Axis 1 is unused.
inline constexpr size_t column_axis = 2;
inline constexpr size_t row_axis = 3;

struct Operand {
    runtime::View stored;  // with no data; a broadcast matrix has a batch of 1
    int32_t op = GPU_OP_NONE;
    bool broadcast = false;
};

// Sizes of a product, or of a tile of one.
struct Sizes {
    int64_t batch = 1;
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;

    bool operator==(const Sizes&) const = default;
};

struct Spec {
    Element type;
    bool allow_tf32 = false;
    bool exchanged = false;
    Sizes sizes;  // with the largest batch
    Operand a;
    Operand b;
    Operand c;
};

Spec read_spec(const gpu_gemm_desc& desc);

// Whether two views of matrices whose addresses overlap may share an element. Blocks of one larger
// matrix do not, though their addresses interleave.
bool may_share_elements(const runtime::View& first, const runtime::View& second);

}  // namespace gpuship::gemm
