# cmake -DSHIM=<shim> -DUNIT=<unit> -DFOLDER=<NVIDIA's headers> -DOUTPUT=<source> -P Generate.cmake
#
# Writes a source, valid as C and as C++, that defines every function which the unit's headers declare.
# link_shim.h has the part that does not change, and Units.cmake what is known of each unit.

cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/Units.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Headers.cmake")
gpuship_describe_unit(${SHIM} ${UNIT})

# What a function does where the library cannot be had.
function(failure_of variable type name arguments)
    if(type MATCHES "^${unit_status}" AND name MATCHES "Destroy|Shutdown|Free|Release|Unload")
        set(statement "return shim_failed_with(GPU_ERROR_DEVICE_LOST) ? (${type})0 : ${unit_failure}")
    elseif(type MATCHES "^${unit_status}" AND name MATCHES "GetError(String|Name)$")
        string(REGEX MATCH "${word}$" text "${arguments}")
        set(statement "if (${text} != NULL) *${text} = shim_cause(); return (${type})0")
    elseif(type MATCHES "^${unit_status}")
        set(statement "return ${unit_failure}")
    elseif(type MATCHES "char *\\*")
        set(statement "return shim_cause()")
    elseif(type MATCHES "^const (${word}) ?\\*$")
        set(statement "static ${CMAKE_MATCH_1} shim_zero; return &shim_zero")
    elseif(type STREQUAL "void" AND name MATCHES "GetLastErrorString$")
        set(statement "shim_copy_cause(${arguments}); return")
    elseif(type STREQUAL "void")
        set(statement "return")
    else()
        set(statement "static ${type} shim_zero; return shim_zero")
    endif()
    set(${variable} "${statement}" PARENT_SCOPE)
endfunction()

# A header may declare a function twice, or under conditions that exclude each other.
function(definition_of variable type convention name parameters)
    name_parameters(parameters arguments)
    failure_of(failure "${type}" ${name} "${arguments}")
    # A program may log versions before it knows whether there is a card.
    set(flags 0)
    if(name MATCHES "Get(Property|(Cudart|MaxDevice|Lib)?Version|CudartProperty)$" OR NOT name MATCHES "${unit_card_functions}")
        set(flags GPU_LOAD_FILES_ONLY)
    endif()
    set(give_back "return ")
    if(type STREQUAL "void")
        set(give_back "")
    endif()
    set(${variable} "#ifndef SHIM_HAS_${name}
#define SHIM_HAS_${name}
${type} ${convention} ${name}(${parameters}) {
    SHIM_ENTER(${count}, ${name}, ${flags}, ${failure})
    ${give_back}((${type} (${convention}*)(${parameters}))shim_target)(${arguments});
}
#endif
" PARENT_SCOPE)
endfunction()

set(headers_read "")
set(includes "")
set(text "")
foreach(header IN LISTS unit_headers)
    if(EXISTS "${FOLDER}/${header}")
        string(APPEND includes "#include <${header}>\n")
        if(NOT header IN_LIST headers_read)
            read_header(more ${header})
            string(APPEND text "${more}")
        endif()
    endif()
endforeach()
string(REGEX MATCHALL "\n#define +${word} +${unit_only_renamed_by}" renamed "${text}")

set(count 0)
file(WRITE "${OUTPUT}.body" "")
find_declarations(items "${text}")
foreach(item IN LISTS items)
    if(NOT item MATCHES "^([^#|]+)\\|([^|]*)\\|([^|]+)\\|(.*)$")
        file(APPEND "${OUTPUT}.body" "${item}\n")
        continue()
    endif()
    set(name ${CMAKE_MATCH_3})
    definition_of(definition "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" ${name} "${CMAKE_MATCH_4}")
    if(NOT unit_only_renamed_by OR renamed MATCHES " ${name} ")
        file(APPEND "${OUTPUT}.body" "${definition}")
        math(EXPR count "${count} + 1")
    endif()
endforeach()
file(READ "${OUTPUT}.body" body)
file(REMOVE "${OUTPUT}.body")
if(count EQUAL 0)
    message(FATAL_ERROR "gpuship: no function of ${unit_name} was found in ${unit_headers}, in ${FOLDER}")
endif()

list(TRANSFORM all_defines REPLACE ".+" "#undef \\0\n")
list(TRANSFORM unit_defines REPLACE ".+" "#define \\0 1\n")
string(CONCAT definitions "" ${all_defines} ${unit_defines})
list(TRANSFORM unit_exporting_macro REPLACE ".+" "#define \\0\n")
if(unit_cuda MATCHES CUDART_VERSION)
    string(PREPEND includes "#include <cuda_runtime_api.h>\n")
endif()
if(NOT unit_condition)
    set(unit_condition 1)
endif()
file(WRITE "${OUTPUT}" "/* Written by gpuship from NVIDIA's headers. */
#include <gpuship/library.h>
#include <gpuship/status.h>
#include <stdlib.h>
#include <string.h>

#if ${unit_condition}
${definitions}
/* If these were exported, other modules' calls to the real library could bind to them. */
#if defined(__GNUC__) && !defined(_WIN32)
${unit_exporting_macro}#pragma GCC visibility push(hidden)
#endif
${includes}#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif

#define SHIM_LIBRARY ${unit_number}
#define SHIM_NAME \"${unit_name}\"
#define SHIM_UNIT \"${UNIT}\"
#define SHIM_CUDA (${unit_cuda})
#define SHIM_COUNT ${count}
#if !(${unit_is_known})
#error \"gpuship loads the ${unit_name} of CUDA ${unit_generations} that its catalog lists; these headers are of another\"
#endif
#include \"link_shim.h\"

${body}#endif
")
