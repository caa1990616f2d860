# nvcc compiles the kernels to a fatbin and nothing else, so one fatbin serves every host compiler.

set(options -fatbin -std=c++17 "-I${PROJECT_SOURCE_DIR}" -Wno-deprecated-gpu-targets)
foreach(capability IN LISTS GPUSHIP_MACHINE_CODE)
    list(APPEND options -gencode=arch=compute_${capability},code=sm_${capability})
endforeach()
foreach(capability IN LISTS GPUSHIP_PTX)
    list(APPEND options -gencode=arch=compute_${capability},code=compute_${capability})
endforeach()
if(GPUSHIP_NVCC_VERSION VERSION_GREATER_EQUAL 12.8)
    # Drivers before 550 cannot unpack the other modes.
    list(APPEND options --compress-mode=speed -Xfatbin=-compress-all)
endif()
if(GPUSHIP_LINE_INFO)
    list(APPEND options -lineinfo)
endif()
if(GPUSHIP_WERROR)
    list(APPEND options -Werror=all-warnings)
endif()
if(MSVC)
    # nvcc preprocesses with cl, which need not be on PATH.
    list(APPEND options "-ccbin=${CMAKE_CXX_COMPILER}")
    if(CMAKE_GENERATOR MATCHES "Ninja")
        # The developer prompt has chosen a toolset. nvcc would set up the newest one over it.
        list(APPEND options --use-local-env)
    endif()
endif()

file(GLOB headers CONFIGURE_DEPENDS *.hpp)
set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin")
set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp")
add_custom_command(
    OUTPUT "${source}" "${fatbin}"
    COMMAND "${GPUSHIP_NVCC}" ${options} "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu" -o "${fatbin}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${fatbin}" "-DOUTPUT=${source}"
            -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS kernels.cu ${headers} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    COMMENT "Compiling the kernels for ${GPUSHIP_MACHINE_CODE}"
    VERBATIM)
add_custom_target(gpuship_kernels DEPENDS "${source}")
set(GPUSHIP_KERNELS_SOURCE "${source}" PARENT_SCOPE)
