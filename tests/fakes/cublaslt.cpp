// A stand-in cuBLASLt, which only has a version.
#include <cublasLt.h>

#include "fakes/call.hpp"

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) {
    *value = fakes::identity().property(type);
    return CUBLAS_STATUS_SUCCESS;
}

// For cuBLAS to import.
extern "C" int fake_cublaslt_marker() { return 1; }
