# The shims gpuship::cufft, gpuship::cublas and gpuship::cudnn, and the functions gpuship_bundle()
# and gpuship_installer(). It needs the targets gpuship::gpuship, gpuship::static and gpuship::cli.
#
# What a target links is not known until every CMakeLists.txt has been read, so the work that
# depends on it is done then.

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Shims.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Installer.cmake")

function(_gpuship_finish)
    _gpuship_all_targets(targets "${CMAKE_SOURCE_DIR}")
    _gpuship_finish_shims(${targets})
    get_property(bundled GLOBAL PROPERTY GPUSHIP_BUNDLED_TARGETS)
    foreach(target IN LISTS bundled)
        _gpuship_finish_bundle(${target})
    endforeach()
endfunction()

_gpuship_declare_shims()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpuship_finish)

cmake_policy(POP)
