# Cross-compiles for x64 Windows. MinGW-w64's GCC compiles and LLD links, so that libraries built
# by Microsoft's compiler, such as cudart_static.lib, can go into the same image.
#
# Debian packages: g++-mingw-w64-x86-64-posix, clang and lld.
#
# Clang only drives the link, since Debian's MinGW GCC has GNU ld built in and ignores -fuse-ld.
# It does not compile: Clang 14 cannot link std::call_once or std::async against this libstdc++,
# and rejects its range adaptors. LLD cannot read GCC's LTO objects, so leave IPO off.

function(gpuship_link_with_lld language driver_mode)
    if(NOT CMAKE_${language}_LINK_EXECUTABLE)
        return()
    endif()

    # Clang does not recognise the folder, 12-posix or the like, that holds libgcc and libstdc++.
    execute_process(COMMAND "${CMAKE_${language}_COMPILER}" -print-libgcc-file-name
                    OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    get_filename_component(gcc_libraries "${libgcc}" DIRECTORY)

    # -static takes in libstdc++, libgcc and winpthreads, which leaves only Windows' own DLLs.
    string(JOIN " " linker
           "\"${GPUSHIP_CLANG}\"" --driver-mode=${driver_mode} --target=${GPUSHIP_MINGW_TRIPLE}
           -fuse-ld=lld -static -pthread "\"-L${gcc_libraries}\""
           -Wl,--dynamicbase,--high-entropy-va,--nxcompat,--gc-sections,--no-insert-timestamp)

    foreach(rule LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
        set(command "${CMAKE_${language}_${rule}}")
        string(REPLACE "<CMAKE_${language}_COMPILER>" "${linker}" command "${command}")
        # The compile flags are GCC's, and Clang may not know them.
        string(REGEX REPLACE " <(LANGUAGE_COMPILE_)?FLAGS>" "" command "${command}")
        set(CMAKE_${language}_${rule} "${command}" PARENT_SCOPE)
    endforeach()
endfunction()

# CMake sets its link rules after reading a toolchain file. So it is told to read this file again
# after them, once per language, and that pass only edits the rules.
if(CMAKE_C_LINK_EXECUTABLE OR CMAKE_CXX_LINK_EXECUTABLE)
    gpuship_link_with_lld(C gcc)
    gpuship_link_with_lld(CXX g++)
    return()
endif()
set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_FILE}")

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)

set(GPUSHIP_MINGW_TRIPLE x86_64-w64-mingw32)
set(CMAKE_C_COMPILER ${GPUSHIP_MINGW_TRIPLE}-gcc-posix)
set(CMAKE_CXX_COMPILER ${GPUSHIP_MINGW_TRIPLE}-g++-posix)
set(CMAKE_RC_COMPILER ${GPUSHIP_MINGW_TRIPLE}-windres)

find_program(GPUSHIP_CLANG clang REQUIRED NO_CMAKE_FIND_ROOT_PATH
             DOC "Clang, to link with LLD and to compile for the MSVC ABI")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPUSHIP_CLANG)

list(APPEND CMAKE_FIND_ROOT_PATH /usr/${GPUSHIP_MINGW_TRIPLE})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
