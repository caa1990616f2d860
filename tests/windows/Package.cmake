# cmake -DSETTINGS=<file> -DCASE=<function> -P Package.cmake
#
# Tests of the installed package. Each installs into a folder of its own.

cmake_minimum_required(VERSION 3.21)
include("${SETTINGS}")
set(work "${scratch}/${CASE}")
set(prefix "${work}/installed here")

# Runs a command that must `SUCCEED` or `FAIL`, and whose output must match `pattern`.
function(expect wanted pattern)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE code OUTPUT_VARIABLE output ERROR_VARIABLE output)
    set(found FAIL)
    if(code STREQUAL "0")
        set(found SUCCEED)
    endif()
    # CMake wraps its messages.
    string(REGEX REPLACE "[ \r\n]+" " " one_line "${output}")
    if(NOT found STREQUAL wanted OR NOT one_line MATCHES "${pattern}")
        message(FATAL_ERROR "This should ${wanted} and say '${pattern}': ${ARGN}\n${code}\n${output}")
    endif()
endfunction()

function(configure_consumer wanted pattern)
    file(REMOVE_RECURSE "${work}/consumer")
    expect(${wanted} "${pattern}" "${CMAKE_COMMAND}" -G "${generator}" -DCMAKE_BUILD_TYPE=Release
           -S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${work}/consumer"
           "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${work}/consumer"
           "-DCMAKE_PREFIX_PATH=${prefix}" ${ARGN})
endfunction()

function(run_consumer)
    configure_consumer(SUCCEED "Generating done" ${ARGN})
    expect(SUCCEED "consumer" "${CMAKE_COMMAND}" --build "${work}/consumer" --config Release)
    expect(SUCCEED "The probe says GPU_(OK|ERROR_NO_DRIVER)" ${emulator} "${work}/consumer/consumer.exe")
endfunction()

function(files)
    foreach(name bin/gpuship.exe bin/${library}.dll lib/${library}.lib include/gpuship/gpuship.h
                 lib/cmake/gpuship/gpushipConfig.cmake share/doc/gpuship/NOTICES.md)
        if(NOT EXISTS "${prefix}/${name}")
            message(FATAL_ERROR "${name} was not installed")
        endif()
    endforeach()
    expect(SUCCEED "580\\.88" ${emulator} "${prefix}/bin/gpuship.exe" driver 32.0.15.8088)
endfunction()

# The DLL needs nothing of gpuship's own toolchain.
function(shared)
    run_consumer(${plain_compiler} -DLINK=gpuship::gpuship)
endfunction()

function(static)
    run_consumer(${same_compiler} -DLINK=gpuship::static -DCOMPONENTS=static)
endfunction()

function(refusal)
    # There are no Microsoft libraries here for CMake's trial program to link with.
    set(msvc -DCMAKE_SYSTEM_NAME=Windows "-DCMAKE_C_COMPILER=${clang}"
             -DCMAKE_C_COMPILER_TARGET=x86_64-pc-windows-msvc -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY)
    configure_consumer(FAIL "built by MinGW and MSVC cannot link it" ${msvc}
                       -DLINK=gpuship::static -DCOMPONENTS=static)
    configure_consumer(FAIL "built_by_MinGW_and_MSVC_cannot_link_it" ${msvc} -DLINK=gpuship::static)
    configure_consumer(SUCCEED "Generating done" ${msvc} -DLINK=gpuship::gpuship)
endfunction()

# Configuring shows the names; products.cpp runs DLLs that were named the same way.
function(name)
    expect(SUCCEED "Generating done" "${CMAKE_COMMAND}" -G "${generator}" -S "${source}" -B "${work}/build"
           ${same_compiler} ${same_cuda} -DGPUSHIP_LIBRARY_NAME=acme_gpu
           -DGPUSHIP_BUILD_TESTS=OFF -DGPUSHIP_BUILD_EXAMPLES=OFF)
    expect(SUCCEED "/lib/acme_gpu\\.lib\".*/bin/acme_gpu\\.dll\""
           "${CMAKE_COMMAND}" -E cat "${work}/build/packaging/cmake_install.cmake")
endfunction()

file(REMOVE_RECURSE "${work}")
expect(SUCCEED "Installing" "${CMAKE_COMMAND}" --install "${build}" --prefix "${prefix}")
cmake_language(CALL ${CASE})
file(REMOVE_RECURSE "${work}")
