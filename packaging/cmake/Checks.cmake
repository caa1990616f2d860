# Mistakes in how a project links gpuship, which would build in silence and fail on a user's machine.

function(_gpuship_check_plugin target strict)
    _gpuship_link_line(line ${target})
    get_property(provider TARGET ${target} PROPERTY GPUSHIP_PROVIDER)
    set(level WARNING)
    if(strict)
        set(level SEND_ERROR)
    endif()
    if("${line};${provider};" MATCHES "gpuship::gpuship;")
        message(${level} "gpuship_bundle(${target}): this plug-in imports gpuship's library. A host on "
                "Windows will not find that beside it, and any host may give it another plug-in's copy. "
                "Link gpuship::loader in place of gpuship::gpuship.")
    endif()
endfunction()

# The order on the link line would decide which of the two serves the target's calls.
function(_gpuship_check_one_cufft target)
    _gpuship_link_line(line ${target})
    if("gpuship::cufft_builtin" IN_LIST line AND "${line};" MATCHES "((gpuship|CUDA)::cufft(_static[a-z_]*)?);")
        message(FATAL_ERROR "gpuship: ${target} links both gpuship::cufft_builtin and ${CMAKE_MATCH_1}, which "
                            "define the same functions. Link only one of them.")
    endif()
endfunction()

# A bundle serves all that its target needs, and a program that needs it.
function(_gpuship_warn_of_missing_bundles)
    gpuship_library_shims(any_shim)
    list(JOIN any_shim | any_shim)
    get_property(bundled GLOBAL PROPERTY GPUSHIP_BUNDLED_TARGETS)
    set(served)
    foreach(target IN LISTS bundled)
        get_property(closure TARGET ${target} PROPERTY _gpuship_closure)
        list(APPEND served ${closure})
    endforeach()
    foreach(target IN LISTS ARGN)
        _gpuship_is_module(is_module ${target})
        get_property(closure TARGET ${target} PROPERTY _gpuship_closure)
        if(NOT is_module OR NOT "${closure};" MATCHES "gpuship::(${any_shim}|loader);")
            continue()
        endif()
        _gpuship_link_line(line ${target})
        list(FILTER line INCLUDE REGEX "^gpuship::(${any_shim}|loader)$")
        set(bundles ${closure})
        list(TRANSFORM bundles APPEND _gpuship_bundle)
        foreach(bundle IN LISTS bundles)
            if(TARGET ${bundle})
                list(APPEND served ${target})
            endif()
        endforeach()
        if(line AND NOT target IN_LIST served)
            list(JOIN line " and " parts)
            message(WARNING "gpuship: ${target} links ${parts}, but nothing puts the files that it loads "
                            "beside it, so every call will fail. Call gpuship_bundle(${target}).")
        endif()
    endforeach()
endfunction()

# For Windows, gpuship::static brings NVIDIA's static cudart, which then serves the program's own calls
# too. Its structs differ between major versions. Only the compiler knows which headers a target
# gets, so each is given one more source, which asks.
function(_gpuship_check_cudart_headers)
    if(NOT WIN32)
        return()
    endif()
    get_property(major GLOBAL PROPERTY GPUSHIP_CUDART_MAJOR)
    gpuship_catalog_record(generation generations cuda ${major})
    gpuship_json_value(wheels "${generation}" header_wheels)
    set(code "#ifdef __has_include
#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>
#if CUDART_VERSION / 1000 != ${major}
#error \"gpuship::static brings the cudart of CUDA ${major}, and these headers are of another CUDA. Use the \
include folder of a CUDA ${major} toolkit for either system, or get the headers with: pip install --target \
cuda${major} --no-deps ${wheels}\"
#endif
#endif
#endif
typedef int gpuship_headers_are_checked;
")
    set(checked)
    foreach(target IN LISTS ARGN)
        _gpuship_is_module(is_module ${target})
        get_property(closure TARGET ${target} PROPERTY _gpuship_closure)
        if(is_module AND "gpuship::static" IN_LIST closure AND NOT closure MATCHES "CUDA::cudart")
            _gpuship_link_line(line ${target})
            if("gpuship::static" IN_LIST line)
                list(APPEND checked ${line})
            endif()
        endif()
    endforeach()
    list(REMOVE_DUPLICATES checked)
    foreach(target IN LISTS checked)
        if(target IN_LIST ARGN)
            get_property(type TARGET ${target} PROPERTY TYPE)
            get_property(sources TARGET ${target} PROPERTY SOURCES)
            # In a language that the target has, so that it is linked as before.
            if(NOT type STREQUAL "INTERFACE_LIBRARY" AND "${sources};" MATCHES "\\.(c|cc|cpp|cxx);")
                set(source "${CMAKE_BINARY_DIR}/gpuship-shims/cudart_headers.${CMAKE_MATCH_1}")
                file(CONFIGURE OUTPUT "${source}" CONTENT "@code@" @ONLY)
                target_sources(${target} PRIVATE "${source}")
            endif()
        endif()
    endforeach()
endfunction()
