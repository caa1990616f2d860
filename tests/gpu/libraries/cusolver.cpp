#include <cusolverDn.h>

#include "common.hpp"

int main() {
    constexpr int order = 96;
    cusolverDnHandle_t solver = nullptr;
    CHECK(cusolverDnCreate(&solver));
    double* matrix = upload(pattern<double>(size_t{order} * order));
    double* values = upload(std::vector<double>(order));
    int size = 0;
    CHECK(cusolverDnDsyevd_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,
                                      order, matrix, order, values, &size));
    double* work = upload(std::vector<double>(static_cast<size_t>(size)));
    int* outcome = upload(std::vector<int>{-1});
    CHECK(cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, order, matrix,
                           order, values, work, size, outcome));
    CHECK(download(outcome, 1)[0]);
    show("eigenvalues", download(values, order));
    show("eigenvectors", download(matrix, size_t{order} * order));
    CHECK(cusolverDnDestroy(solver));
}
