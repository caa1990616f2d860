// cuBLAS, and the cuBLASLt that it and cuDNN stand on. Every function throws Error if they refuse.
#pragma once

#include <complex>

#include "core/element.hpp"
#include "core/version.hpp"
#include "shim/driver.hpp"

struct cublasContext;

namespace gpuship::cublaslt {

shim::Identity identify(const platform::Module& module);

}  // namespace gpuship::cublaslt

namespace gpuship::cublas {

shim::Identity identify(const platform::Module& module);
// The rest calls this module from then on.
void bind(const platform::Module& module);

using Handle = cublasContext*;

Handle create();
void destroy(Handle handle);
void set_stream(Handle handle, driver::Stream stream);

// Column-major matrices in device memory, `stride` elements apart.
struct Matrices {
    const void* data = nullptr;
    int64_t leading_dimension = 1;
    int64_t stride = 0;
    int32_t op = 0;  // GPU_OP_*
};

struct Product {
    Element type;
    bool allow_tf32 = false;
    int64_t batch = 1;
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    std::complex<double> alpha;
    std::complex<double> beta;
    Matrices a;
    Matrices b;
    Matrices c;  // written
};

void gemm(Handle handle, const Product& product);

}  // namespace gpuship::cublas
