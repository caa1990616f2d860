if(WIN32)
    set(system windows)
else()
    set(system linux)
endif()

set(sources
    api/barrier.cpp api/context.cpp api/conv.cpp api/event.cpp api/fft.cpp api/filter.cpp
    api/gemm.cpp api/handles.cpp api/memory.cpp api/report.cpp api/start.cpp api/status.cpp
    bundle/catalog.cpp bundle/choose.cpp bundle/elf.cpp bundle/image.cpp bundle/library_set.cpp
    bundle/manifest.cpp bundle/pe.cpp
    conv/cudnn_backend.cpp conv/plan.cpp conv/spec.cpp
    core/error.cpp core/json.cpp core/log.cpp core/status.cpp core/strided.cpp core/text.cpp
    core/release.cpp core/version.cpp
    fft/cufft_backend.cpp fft/cufft_ladder.cpp fft/plan.cpp fft/spec.cpp
    gemm/plan.cpp gemm/spec.cpp gemm/tiling.cpp
    loader/driver_start.cpp loader/host_modules.cpp loader/libraries.cpp loader/load_set.cpp
    loader/options.cpp
    platform/files.cpp platform/modules.cpp platform/${system}/files.cpp
    platform/${system}/machine.cpp platform/${system}/modules.cpp platform/${system}/process.cpp
    $<IF:$<BOOL:${WIN32}>,platform/windows/win32.cpp,platform/linux/alias.cpp>
    probe/driver_version.cpp probe/facts.cpp probe/summary.cpp probe/verdict.cpp
    runtime/availability.cpp runtime/context.cpp runtime/device.cpp runtime/flow.cpp
    runtime/kernel.cpp runtime/packing.cpp runtime/pieces.cpp runtime/staging.cpp runtime/view.cpp
    runtime/workers.cpp
    signal/filter_plan.cpp signal/filter_spec.cpp signal/overlap_save.cpp
    support/failures.cpp support/known_answers.cpp support/report.cpp support/report_text.cpp
    support/selftest.cpp
    ../shim/cublas.cpp ../shim/cudart.cpp ../shim/cudnn.cpp ../shim/cufft.cpp ../shim/driver.cpp
    ../shim/nvtx.cpp "${GPUSHIP_KERNELS_SOURCE}")

set_source_files_properties("${GPUSHIP_KERNELS_SOURCE}" PROPERTIES GENERATED ON SKIP_PRECOMPILE_HEADERS ON)
list(JOIN GPUSHIP_MACHINE_CODE , machine_code)
list(JOIN GPUSHIP_PTX , ptx)
set_source_files_properties(probe/facts.cpp PROPERTIES COMPILE_DEFINITIONS
    "GPUSHIP_BUILD_CUDA=${GPUSHIP_BUILD_CUDA};GPUSHIP_MACHINE_CODE=${machine_code};GPUSHIP_PTX=${ptx}")

# Only the shim sees NVIDIA's headers, and cudart's own come from beside its library.
function(show_headers folders)
    if(MSVC)
        list(TRANSFORM folders PREPEND /external:I)
        list(APPEND folders /external:W0)
    else()
        list(REMOVE_ITEM folders /usr/include)
        list(TRANSFORM folders PREPEND -isystem)
    endif()
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${folders}")
endfunction()
get_target_property(vendor_headers gpuship_cuda_headers INTERFACE_INCLUDE_DIRECTORIES)
show_headers("${vendor_headers}"
             ../shim/cublas.cpp ../shim/cudnn.cpp ../shim/cufft.cpp ../shim/driver.cpp ../shim/nvtx.cpp)
show_headers("${GPUSHIP_CUDART_ROOT}/include" ../shim/cudart.cpp)

# The whole library but for cudart, which the tests replace.
function(add_objects name)
    add_library(${name} OBJECT ${sources})
    add_dependencies(${name} gpuship_kernels)
    target_include_directories(${name} PUBLIC . .. ../include)
    target_link_libraries(${name} PRIVATE gpuship_boost_dll gpuship_json
                          PUBLIC ${GPUSHIP_SHA256_LIBRARY} ${GPUSHIP_SYSTEM_LIBRARIES})
    set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    # A "unique" symbol would be shared by every copy of gpuship in a process.
    target_compile_options(${name} PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Linux>>:-fno-gnu-unique>)
    gpuship_precompile_standard_headers(${name})
endfunction()

add_objects(gpuship_objects)
gpuship_use_static_runtime(gpuship_objects)

gpuship_add_shared_library(gpuship ${GPUSHIP_LIBRARY_NAME})
gpuship_link_cudart(gpuship)
set_target_properties(gpuship PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_library(gpuship::gpuship ALIAS gpuship)

include(Static.cmake)

add_library(gpuship_cli_objects OBJECT
    cli/bundle.cpp cli/checks.cpp cli/driver.cpp cli/main.cpp cli/sources.cpp platform/${system}/console.cpp)
target_link_libraries(gpuship_cli_objects PUBLIC gpuship_objects $<$<BOOL:${WIN32}>:shell32>
                      PRIVATE gpuship_cli11 gpuship_json)
gpuship_use_static_runtime(gpuship_cli_objects)

# The command holds its own copy of the library, so that it can be shipped alone.
add_executable(gpuship_cli)
target_link_libraries(gpuship_cli PRIVATE gpuship_cli_objects gpuship_objects)
gpuship_link_cudart(gpuship_cli)
gpuship_use_static_runtime(gpuship_cli)
gpuship_add_version_resource(gpuship_cli gpuship.exe VFT_APP)
set_target_properties(gpuship_cli PROPERTIES OUTPUT_NAME gpuship EXPORT_NAME cli PDB_NAME gpuship_cli
                      ARCHIVE_OUTPUT_NAME gpuship_cli RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
