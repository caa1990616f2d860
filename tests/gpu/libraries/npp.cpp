// It calls two of NPP's parts, with structs passed by value.
#include <npp.h>

#include "common.hpp"

int main() {
    std::printf("NPP %d\n", nppGetLibVersion()->major);
    cudaDeviceProp card{};
    CHECK(cudaGetDeviceProperties(&card, 0));
    NppStreamContext stream{};
    stream.nMultiProcessorCount = card.multiProcessorCount;
    stream.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
    stream.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
    stream.nSharedMemPerBlock = card.sharedMemPerBlock;
    stream.nCudaDevAttrComputeCapabilityMajor = card.major;
    stream.nCudaDevAttrComputeCapabilityMinor = card.minor;

    constexpr int side = 64;
    constexpr size_t count = size_t{side} * side;
    float* signal = upload(pattern<float>(count));
    CHECK(nppsMulC_32f_I_Ctx(3.7F, signal, count, stream));
    CHECK(nppsSqrt_32f_I_Ctx(signal, count, stream));
    show("signal", download(signal, count));
    CHECK(nppiThreshold_32f_C1IR_Ctx(signal, side * sizeof(float), {side, side}, 1.25F,
                                     NPP_CMP_GREATER, stream));
    show("image", download(signal, count));
}
