# A unit is one generated source. cuBLAS has several, since its old and new headers exclude each
# other, and so that a program which calls only cuBLASLt asks only for that.

# Sets `variable` to the units of the shim gpuship::<shim>.
function(gpuship_units_of variable shim)
    set(units_of_cufft cufft)
    set(units_of_cublas cublas cublas_legacy cublaslt)
    set(units_of_cudnn cudnn)
    set(${variable} ${units_of_${shim}} PARENT_SCOPE)
endfunction()

# Sets, in the caller's scope:
#
#   unit_name      the library
#   unit_headers   the headers that declare its functions; a release may lack any but the first
#   unit_includes  what a program includes for them
#   unit_marker    the calling-convention macro in each declaration
#   unit_status    the type of its codes, and unit_failure the one that says it is not there
#   unit_cuda      the CUDA major version, in the preprocessor's terms
macro(gpuship_describe_unit unit)
    if("${unit}" STREQUAL "cufft")
        set(unit_name cuFFT)
        set(unit_headers cufft.h cufftXt.h)
        set(unit_includes cufft.h cufftXt.h)
        set(unit_marker CUFFTAPI)
        set(unit_status cufftResult)
        set(unit_failure CUFFT_SETUP_FAILED)
        set(unit_cuda "CUFFT_VER_MAJOR + 1")
    elseif("${unit}" STREQUAL "cudnn")
        set(unit_name cuDNN)
        set(unit_headers cudnn_graph.h cudnn_ops.h cudnn_cnn.h cudnn_adv.h cudnn_subquadratic_ops.h)
        set(unit_includes cudnn.h)
        set(unit_marker CUDNNWINAPI)
        set(unit_status cudnnStatus_t)
        set(unit_failure CUDNN_STATUS_NOT_INITIALIZED)
        set(unit_cuda "CUDART_VERSION / 1000")
    else()
        set(unit_name cuBLAS)
        set(unit_headers cublas_api.h cublasXt.h)
        set(unit_includes cublas_v2.h cublasXt.h)
        set(unit_marker CUBLASWINAPI)
        set(unit_status cublasStatus)
        set(unit_failure CUBLAS_STATUS_NOT_INITIALIZED)
        set(unit_cuda CUBLAS_VER_MAJOR)
        if("${unit}" STREQUAL "cublas_legacy")
            set(unit_headers cublas.h)
            set(unit_includes cublas.h)
        elseif("${unit}" STREQUAL "cublaslt")
            set(unit_name cuBLASLt)
            set(unit_headers cublasLt.h)
            set(unit_includes cublasLt.h)
        endif()
    endif()
endmacro()
