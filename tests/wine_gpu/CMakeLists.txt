# What scripts/gpu-test-windows.sh needs to run the Windows build on a real GPU, under Wine.

find_program(GPUSHIP_WINEGCC winegcc NO_CMAKE_FIND_ROOT_PATH)
find_program(GPUSHIP_WINEBUILD winebuild NO_CMAKE_FIND_ROOT_PATH)
find_program(GPUSHIP_HOST_CXX g++ NO_CMAKE_FIND_ROOT_PATH DOC "The build machine's own compiler")
if(NOT GPUSHIP_WINEGCC OR NOT GPUSHIP_WINEBUILD OR NOT GPUSHIP_HOST_CXX)
    message(STATUS "gpuship: no winegcc (Debian's wine64-tools), so the driver relay is left out")
    return()
endif()

# The exports come from the lists that relay.cpp expands. Only driver functions have a capital
# after "cu".
set(lists "${PROJECT_SOURCE_DIR}/shim/functions.hpp" "${CMAKE_CURRENT_SOURCE_DIR}/extra_functions.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lists})
set(exports)
foreach(list IN LISTS lists)
    file(READ "${list}" text)
    string(REGEX MATCHALL "X\\(cu[A-Z][A-Za-z0-9_]*\\)" entries "${text}")
    list(TRANSFORM entries REPLACE "^X\\((.*)\\)$" "@ stdcall \\1() relay_\\1\n")
    string(APPEND exports ${entries})
endforeach()
file(CONFIGURE OUTPUT nvcuda.spec CONTENT "${exports}")

# Windows' loader has to find a file in System32, and Wine then takes nvcuda.dll.so in its place.
add_custom_command(
    OUTPUT nvcuda.dll.so nvcuda.dll
    BYPRODUCTS relay.o
    COMMAND "${GPUSHIP_HOST_CXX}" -std=c++20 -O1 -fPIC -fno-exceptions -fno-rtti
            -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
            "-I${PROJECT_SOURCE_DIR}" -isystem "${GPUSHIP_CUDA_ROOT}/include"
            -c "${CMAKE_CURRENT_SOURCE_DIR}/relay.cpp" -o relay.o
    COMMAND "${GPUSHIP_WINEGCC}" -m64 -shared nvcuda.spec relay.o -ldl -o nvcuda.dll.so
    COMMAND "${GPUSHIP_WINEBUILD}" -m64 --dll --fake-module -E nvcuda.spec -o nvcuda.dll
    DEPENDS relay.cpp ${lists} "${CMAKE_CURRENT_BINARY_DIR}/nvcuda.spec"
    COMMENT "Building the driver relay for Wine"
    VERBATIM)

# The real cudart refuses a relayed driver, so this takes the build without it.
add_executable(conformance_relay)
gpuship_test_sources(conformance_relay ../conformance/on_gpu.cpp)
target_link_libraries(conformance_relay PRIVATE conformance_objects gpuship_standin)

add_custom_target(wine_gpu ALL DEPENDS nvcuda.dll.so nvcuda.dll)
add_dependencies(wine_gpu conformance_relay gpuship_cli_standin)
