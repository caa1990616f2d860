// Every NVIDIA function that gpuship calls through a table. All are in CUDA 12.0 and cuDNN 9.0.
#pragma once

// Drivers that are too old to compute have these too, and can still say which card is fitted.
#define GPUSHIP_DRIVER_LISTING_FUNCTIONS(X) \
    X(cuInit)                               \
    X(cuGetErrorName)                       \
    X(cuDeviceGetCount)                     \
    X(cuDeviceGet)                          \
    X(cuDeviceGetName)                      \
    X(cuDeviceGetAttribute)                 \
    X(cuDeviceTotalMem_v2)

#define GPUSHIP_DRIVER_COMPUTE_FUNCTIONS(X) \
    X(cuDeviceGetUuid_v2)                   \
    X(cuDevicePrimaryCtxGetState)           \
    X(cuDevicePrimaryCtxRetain)             \
    X(cuDevicePrimaryCtxRelease_v2)         \
    X(cuCtxGetCurrent)                      \
    X(cuCtxPushCurrent_v2)                  \
    X(cuCtxPopCurrent_v2)                   \
    X(cuCtxGetDevice)                       \
    X(cuCtxGetId)                           \
    X(cuMemGetInfo_v2)                      \
    X(cuMemAlloc_v2)                        \
    X(cuMemFree_v2)                         \
    X(cuMemHostAlloc)                       \
    X(cuMemFreeHost)                        \
    X(cuMemHostRegister_v2)                 \
    X(cuMemHostUnregister)                  \
    X(cuPointerGetAttributes)               \
    X(cuMemcpyAsync)                        \
    X(cuMemcpyHtoDAsync_v2)                 \
    X(cuMemcpyDtoHAsync_v2)                 \
    X(cuMemcpy2DAsync_v2)                   \
    X(cuMemsetD8Async)                      \
    X(cuStreamCreate)                       \
    X(cuStreamDestroy_v2)                   \
    X(cuStreamGetCtx)                       \
    X(cuStreamQuery)                        \
    X(cuStreamSynchronize)                  \
    X(cuStreamWaitEvent)                    \
    X(cuStreamGetCaptureInfo_v2)            \
    X(cuThreadExchangeStreamCaptureMode)    \
    X(cuGraphGetNodes)                      \
    X(cuGraphNodeGetType)                   \
    X(cuGraphMemAllocNodeGetParams)         \
    X(cuEventCreate)                        \
    X(cuEventDestroy_v2)                    \
    X(cuEventRecord)                        \
    X(cuEventQuery)                         \
    X(cuEventSynchronize)                   \
    X(cuEventElapsedTime)                   \
    X(cuLinkCreate_v2)                      \
    X(cuLinkAddData_v2)                     \
    X(cuLinkComplete)                       \
    X(cuLinkDestroy)                        \
    X(cuModuleLoadData)                     \
    X(cuModuleUnload)                       \
    X(cuModuleGetFunction)                  \
    X(cuFuncSetAttribute)                   \
    X(cuLaunchKernel)

#define GPUSHIP_CUFFT_FUNCTIONS(X) \
    X(cufftGetProperty)            \
    X(cufftCreate)                 \
    X(cufftDestroy)                \
    X(cufftSetAutoAllocation)      \
    X(cufftMakePlanMany64)         \
    X(cufftSetWorkArea)            \
    X(cufftSetStream)              \
    X(cufftExecC2C)                \
    X(cufftExecR2C)                \
    X(cufftExecC2R)                \
    X(cufftExecZ2Z)                \
    X(cufftExecD2Z)                \
    X(cufftExecZ2D)

#define GPUSHIP_CUBLASLT_FUNCTIONS(X) X(cublasLtGetProperty)

#define GPUSHIP_CUBLAS_FUNCTIONS(X) \
    X(cublasGetProperty)            \
    X(cublasGetStatusName)          \
    X(cublasCreate_v2)              \
    X(cublasDestroy_v2)             \
    X(cublasSetStream_v2)           \
    X(cublasSgemm_v2)               \
    X(cublasDgemm_v2)               \
    X(cublasCgemm_v2)               \
    X(cublasZgemm_v2)               \
    X(cublasGemmStridedBatchedEx_64)

#define GPUSHIP_CUDNN_FUNCTIONS(X)   \
    X(cudnnGetProperty)              \
    X(cudnnGetCudartVersion)         \
    X(cudnnGetMaxDeviceVersion)      \
    X(cudnnGetErrorString)           \
    X(cudnnOpsVersionCheck)          \
    X(cudnnCnnVersionCheck)          \
    X(cudnnCreate)                   \
    X(cudnnDestroy)                  \
    X(cudnnSetStream)                \
    X(cudnnBackendCreateDescriptor)  \
    X(cudnnBackendDestroyDescriptor) \
    X(cudnnBackendSetAttribute)      \
    X(cudnnBackendGetAttribute)      \
    X(cudnnBackendFinalize)          \
    X(cudnnBackendExecute)
