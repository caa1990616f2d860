# Third-party libraries. Those that are more than headers are linked statically.

find_package(Threads REQUIRED)

# Defines the target `name` for the library whose `header` is in a folder of its own.
function(gpuship_header_library name header)
    find_path(${name}_INCLUDE_DIR ${header} PATHS /usr/include /usr/local/include
              PATH_SUFFIXES ${ARGN} NO_CMAKE_FIND_ROOT_PATH)
    if(NOT ${name}_INCLUDE_DIR)
        message(FATAL_ERROR "<${header}> was not found. scripts/setup.sh installs it on Debian and "
                            "Ubuntu, and vcpkg.json lists it for Visual Studio.")
    endif()
    set(include_dir "${${name}_INCLUDE_DIR}")
    if(CMAKE_CROSSCOMPILING AND include_dir MATCHES "^/usr(/local)?/include$")
        # The host's C headers are there too, so the cross-compiler is shown this library alone.
        string(REGEX MATCH "^[^/]+" folder "${header}")
        set(private_dir "${PROJECT_BINARY_DIR}/third_party")
        file(MAKE_DIRECTORY "${private_dir}")
        file(CREATE_LINK "${include_dir}/${folder}" "${private_dir}/${folder}" SYMBOLIC)
        set(include_dir "${private_dir}")
    endif()
    add_library(${name} INTERFACE IMPORTED)
    target_include_directories(${name} INTERFACE "${include_dir}")
endfunction()

gpuship_header_library(gpuship_boost boost/dll/shared_library.hpp)
target_compile_definitions(gpuship_boost INTERFACE BOOST_DLL_USE_STD_FS BOOST_ALL_NO_LIB)
gpuship_header_library(gpuship_eigen Eigen/Core eigen3)
gpuship_header_library(gpuship_json nlohmann/json.hpp)
gpuship_header_library(gpuship_cli11 CLI/CLI.hpp)

if(WIN32)
    set(GPUSHIP_SYSTEM_LIBRARIES advapi32 bcrypt setupapi)
    set(GPUSHIP_SHA256_LIBRARY "")
else()
    set(GPUSHIP_SYSTEM_LIBRARIES dl pthread rt)
    find_library(GPUSHIP_SHA256_LIBRARY libmd.a REQUIRED DOC "Static libmd, for SHA-256")
    find_path(GPUSHIP_CURL_INCLUDE_DIR curl/curl.h REQUIRED DOC "libcurl's headers; the command loads the system's")
endif()

# For `gpuship fetch`. It is built from zlib's source where the system has no static library of it.
set(GPUSHIP_ZLIB_SOURCE "" CACHE PATH "zlib's source, with contrib/minizip")
find_path(GPUSHIP_MINIZIP_INCLUDE_DIR unzip.h PATH_SUFFIXES minizip)
find_library(GPUSHIP_MINIZIP_LIBRARY NAMES libminizip.a minizips minizip)
find_library(GPUSHIP_ZLIB_LIBRARY NAMES libz.a zs zlibstatic zlib)
if(GPUSHIP_MINIZIP_INCLUDE_DIR AND GPUSHIP_MINIZIP_LIBRARY AND GPUSHIP_ZLIB_LIBRARY AND NOT GPUSHIP_ZLIB_SOURCE)
    add_library(gpuship_minizip INTERFACE IMPORTED)
    target_include_directories(gpuship_minizip INTERFACE "${GPUSHIP_MINIZIP_INCLUDE_DIR}" "${GPUSHIP_MINIZIP_INCLUDE_DIR}/..")
    target_link_libraries(gpuship_minizip INTERFACE "${GPUSHIP_MINIZIP_LIBRARY}" "${GPUSHIP_ZLIB_LIBRARY}")
else()
    set(zlib "${GPUSHIP_ZLIB_SOURCE}")
    if(NOT zlib)
        execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/fetch_minizip.sh" OUTPUT_VARIABLE zlib
                        OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    if(NOT EXISTS "${zlib}/contrib/minizip/unzip.c")
        message(FATAL_ERROR "minizip was not found. scripts/setup.sh installs it on Debian and Ubuntu, and "
                            "vcpkg.json lists it for Visual Studio. Or set GPUSHIP_ZLIB_SOURCE to zlib's source.")
    endif()
    set(sources adler32 crc32 inffast inflate inftrees zutil contrib/minizip/ioapi contrib/minizip/unzip)
    list(TRANSFORM sources REPLACE ".+" "${zlib}/\\0.c")
    add_library(gpuship_minizip STATIC ${sources})
    target_include_directories(gpuship_minizip SYSTEM PUBLIC "${zlib}" "${zlib}/contrib/minizip")
    target_compile_options(gpuship_minizip PRIVATE -w)
    set_target_properties(gpuship_minizip PROPERTIES C_EXTENSIONS ON EXPORT_COMPILE_COMMANDS OFF
                          MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
endif()
