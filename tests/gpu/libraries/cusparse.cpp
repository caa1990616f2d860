#include <cusparse.h>

#include "common.hpp"

int main() {
    constexpr int order = 1000;
    cusparseHandle_t handle = nullptr;
    CHECK(cusparseCreate(&handle));
    std::vector<int> starts = {0};
    std::vector<int> columns;
    for (int row = 0; row < order; ++row) {
        columns.insert(columns.end(), {row / 2, order / 2 + row % 500});
        starts.push_back(2 * row + 2);
    }
    cusparseSpMatDescr_t matrix = nullptr;
    CHECK(cusparseCreateCsr(&matrix, order, order, starts.back(), upload(starts), upload(columns),
                            upload(pattern<float>(columns.size())), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    float* output = upload(std::vector<float>(order));
    cusparseDnVecDescr_t x = nullptr;
    cusparseDnVecDescr_t y = nullptr;
    CHECK(cusparseCreateDnVec(&x, order, upload(pattern<float>(order, 3)), CUDA_R_32F));
    CHECK(cusparseCreateDnVec(&y, order, output, CUDA_R_32F));
    const float alpha = 1.5F;
    const float beta = 0;
    size_t size = 0;
    CHECK(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix, x,
                                  &beta, y, CUDA_R_32F, CUSPARSE_SPMV_CSR_ALG2, &size));
    CHECK(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix, x, &beta, y,
                       CUDA_R_32F, CUSPARSE_SPMV_CSR_ALG2, upload(std::vector<char>(size))));
    show("product", download(output, order));
    CHECK(cusparseDestroy(handle));
}
