# A shim is a small static library, made in the application's build from the headers that the
# application compiles against. So it has every function of that release, and knows its CUDA.

include("${CMAKE_CURRENT_LIST_DIR}/../../shim/link/Units.cmake")

function(_gpuship_declare_shims)
    foreach(shim cufft cublas cudnn)
        # Imported, so that a library which links it can be exported.
        add_library(gpuship::${shim} INTERFACE IMPORTED GLOBAL)
        set_target_properties(gpuship::${shim} PROPERTIES INTERFACE_LINK_LIBRARIES gpuship_shim_${shim})
    endforeach()
endfunction()

# The folders where `target` may get NVIDIA's headers, likeliest first.
function(_gpuship_header_folders variable target)
    _gpuship_variable_of(folders ${target} GPUSHIP_SHIM_INCLUDE_DIRS)
    get_property(own TARGET ${target} PROPERTY INCLUDE_DIRECTORIES)
    string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" own "${own}")
    list(APPEND folders ${own})
    foreach(name CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES CUDAToolkit_INCLUDE_DIRS CUDA_INCLUDE_DIRS
                 CUDNN_INCLUDE_DIRS CUDNN_INCLUDE_DIR CUDNN_INCLUDE_PATH)
        _gpuship_variable_of(value ${target} ${name})
        list(APPEND folders ${value})
    endforeach()
    _gpuship_variable_of(root ${target} CUDAToolkit_ROOT)
    foreach(toolkit ${root} $ENV{CUDA_PATH} /usr/local/cuda)
        file(TO_CMAKE_PATH "${toolkit}/include" folder)
        list(APPEND folders "${folder}")
    endforeach()
    if(NOT CMAKE_CROSSCOMPILING)
        list(APPEND folders /usr/include/x86_64-linux-gnu /usr/include)
    endif()
    set(${variable} ${folders} PARENT_SCOPE)
endfunction()

function(_gpuship_folder_with variable header target)
    _gpuship_header_folders(folders ${target})
    foreach(folder IN LISTS folders)
        if(EXISTS "${folder}/${header}")
            set(${variable} "${folder}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "gpuship: ${target} links a shim, which is made from NVIDIA's headers, but "
                        "${header} was not found. Add its folder to GPUSHIP_SHIM_INCLUDE_DIRS.")
endfunction()

# `user` is a target that links it.
function(_gpuship_add_shim shim user)
    set(link "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../shim/link")
    set(library gpuship_shim_${shim})
    # Some of cuBLAS is declared for C++ only.
    if(CMAKE_CXX_COMPILER_LOADED)
        set(language CXX)
        set(extension cpp)
    elseif(CMAKE_C_COMPILER_LOADED)
        set(language C)
        set(extension c)
    elseif(CMAKE_CUDA_COMPILER_LOADED)
        set(language CUDA)
        set(extension cu)
    elseif(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
        message(FATAL_ERROR "gpuship::${shim} needs C, CXX or CUDA enabled where gpuship is found")
    else()
        return()
    endif()

    add_library(${library} STATIC EXCLUDE_FROM_ALL)
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/gpuship-shims")
    _gpuship_folder_with(runtime_folder cuda_runtime_api.h ${user})
    gpuship_units_of(units ${shim})
    foreach(unit IN LISTS units)
        gpuship_describe_unit(${unit})
        list(GET unit_headers 0 first)
        _gpuship_folder_with(folder ${first} ${user})
        set(headers)
        foreach(header IN LISTS unit_headers)
            if(EXISTS "${folder}/${header}")
                list(APPEND headers "${folder}/${header}")
            endif()
        endforeach()
        set(source "${CMAKE_BINARY_DIR}/gpuship-shims/${unit}.${extension}")
        add_custom_command(
            OUTPUT "${source}"
            COMMAND "${CMAKE_COMMAND}" -DUNIT=${unit} "-DHEADERS=${headers}" "-DOUTPUT=${source}"
                    -P "${link}/Generate.cmake"
            DEPENDS ${headers} "${link}/Generate.cmake" "${link}/Units.cmake"
            COMMENT "Writing the ${unit} shim"
            VERBATIM)
        target_sources(${library} PRIVATE "${source}")
    endforeach()

    set(folders "${folder}" "${runtime_folder}")
    if(EXISTS "${runtime_folder}/cccl")
        list(APPEND folders "${runtime_folder}/cccl")
    endif()
    target_include_directories(${library} SYSTEM PUBLIC ${folders})
    target_include_directories(${library} PRIVATE "${link}"
                               $<TARGET_PROPERTY:gpuship::gpuship,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${library} INTERFACE
        "$<IF:$<BOOL:$<TARGET_PROPERTY:GPUSHIP_STATIC>>,gpuship::static,gpuship::gpuship>")
    # A call costs a load and a jump in every configuration. The warnings would be of NVIDIA's
    # declarations.
    if(CMAKE_${language}_COMPILER_ID STREQUAL "MSVC" OR CMAKE_${language}_COMPILER_FRONTEND_VARIANT STREQUAL "MSVC")
        target_compile_options(${library} PRIVATE /W0)
    else()
        target_compile_options(${library} PRIVATE -O2 -w)
    endif()
    get_property(runtime TARGET ${user} PROPERTY MSVC_RUNTIME_LIBRARY)
    if(runtime)
        set_target_properties(${library} PROPERTIES MSVC_RUNTIME_LIBRARY "${runtime}")
    endif()

    file(STRINGS "${runtime_folder}/cuda_runtime_api.h" line REGEX "^#define CUDART_VERSION")
    string(REGEX MATCH "[0-9]+" version "${line}")
    math(EXPR major "${version} / 1000")
    math(EXPR minor "${version} % 1000 / 10")
    set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF
                          FOLDER gpuship GPUSHIP_TOOLKIT ${major}.${minor})
endfunction()

# Makes the shims that the targets link, and has each take the same gpuship as its user.
function(_gpuship_finish_shims)
    foreach(target IN LISTS ARGN)
        _gpuship_closure(closure ${target})
        foreach(shim cufft cublas cudnn)
            if("gpuship::${shim}" IN_LIST closure)
                _gpuship_is_static(is_static ${closure})
                set_property(TARGET ${target} PROPERTY GPUSHIP_STATIC ${is_static})
                if(NOT TARGET gpuship_shim_${shim})
                    _gpuship_add_shim(${shim} ${target})
                endif()
            endif()
        endforeach()
    endforeach()
endfunction()
