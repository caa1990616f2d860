# What is particular to Windows: the files as they ship, their names, and the device tree.

set(sources image.cpp products.cpp)

# Two products, each a plug-in with its own name for gpuship.
foreach(product alpha beta)
    gpuship_add_shared_library(${product}_gpu ${product}_gpu)
    target_link_libraries(${product}_gpu PRIVATE fake_cudart)
    add_library(${product}_plugin SHARED plugin.c)
    target_link_libraries(${product}_plugin PRIVATE ${product}_gpu)
    set_target_properties(${product}_gpu ${product}_plugin PROPERTIES
                          PREFIX "" RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

add_executable(windows_test)
target_link_libraries(windows_test PRIVATE gpuship version)
target_compile_definitions(windows_test PRIVATE "GPUSHIP_LIBRARY_FILE=\"${GPUSHIP_LIBRARY_NAME}.dll\"")
add_dependencies(windows_test gpuship_cli alpha_plugin beta_plugin fakes)

if(CMAKE_CROSSCOMPILING)
    find_program(GPUSHIP_LLD_LINK lld-link REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    set(caller "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/msvc_caller.exe")
    add_custom_command(
        OUTPUT "${caller}"
        BYPRODUCTS msvc_caller.obj msvc_caller_kernel32.lib
        COMMAND "${GPUSHIP_CLANG}" --target=x86_64-pc-windows-msvc -ffreestanding -std=c99 -Wall -Wextra
                "-I${PROJECT_SOURCE_DIR}/include" -c "${CMAKE_CURRENT_SOURCE_DIR}/msvc_caller.c" -o msvc_caller.obj
        COMMAND "${GPUSHIP_LLD_LINK}" -machine:x64 "-def:${CMAKE_CURRENT_SOURCE_DIR}/msvc_caller_kernel32.def"
                -out:msvc_caller_kernel32.lib
        COMMAND "${GPUSHIP_LLD_LINK}" -entry:start -subsystem:console -nodefaultlib "-out:${caller}"
                msvc_caller.obj msvc_caller_kernel32.lib $<TARGET_LINKER_FILE:gpuship>
        DEPENDS msvc_caller.c msvc_caller_kernel32.def gpuship
        COMMENT "Building msvc_caller.exe for the MSVC ABI"
        VERBATIM)
    add_custom_target(msvc_caller DEPENDS "${caller}")
    add_dependencies(windows_test msvc_caller)
    list(APPEND sources msvc_abi.cpp)

    add_executable(windows_devices_test)
    gpuship_test_sources(windows_devices_test devices.cpp)
    target_link_libraries(windows_devices_test PRIVATE gpuship)
    add_dependencies(windows_devices_test gpuship_cli)
    set_target_properties(windows_devices_test PROPERTIES
                          CROSSCOMPILING_EMULATOR "${CMAKE_CURRENT_SOURCE_DIR}/own_wine.sh")
    gpuship_add_cases(windows windows_devices_test devices.cpp)
endif()

gpuship_test_sources(windows_test ${sources})
gpuship_add_cases(windows windows_test ${sources})

if(CMAKE_CROSSCOMPILING)
    set(plain_compiler -DCMAKE_SYSTEM_NAME=Windows "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}")
    set(same_compiler "-DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}")
else()
    set(plain_compiler "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}")
    set(same_compiler ${plain_compiler})
    get_target_property(runtime gpuship_static MSVC_RUNTIME_LIBRARY)
    if(runtime)
        list(APPEND same_compiler "-DCMAKE_MSVC_RUNTIME_LIBRARY=${runtime}")
    endif()
endif()
set(same_cuda)
foreach(setting GPUSHIP_CUDA_ROOT GPUSHIP_CUDART_ROOT GPUSHIP_CUDNN_INCLUDE_DIR GPUSHIP_NVCC)
    list(APPEND same_cuda "-D${setting}=${${setting}}")
endforeach()
file(CONFIGURE OUTPUT settings.cmake @ONLY CONTENT [[
set(source "@PROJECT_SOURCE_DIR@")
set(build "@PROJECT_BINARY_DIR@")
set(scratch "@CMAKE_CURRENT_BINARY_DIR@/package")
set(library "@GPUSHIP_LIBRARY_NAME@")
set(generator "@CMAKE_GENERATOR@")
set(emulator "@CMAKE_CROSSCOMPILING_EMULATOR@")
set(clang "@GPUSHIP_CLANG@")
set(plain_compiler "@plain_compiler@")
set(same_compiler "@same_compiler@")
set(same_cuda "@same_cuda@")
]])

function(add_package_case case name)
    add_test(NAME "windows: ${name}"
             COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake"
                     -DCASE=${case} -P "${CMAKE_CURRENT_SOURCE_DIR}/Package.cmake")
    gpuship_set_test_rules("windows: ${name}")
    # Every installation writes the same install_manifest.txt.
    set_tests_properties("windows: ${name}" PROPERTIES RESOURCE_LOCK install)
endfunction()

add_package_case(files "installing gives the promised files")
add_package_case(shared "an application finds the package and links the DLL")
add_package_case(static "an application finds the package and links the static library")
if(CMAKE_CROSSCOMPILING)
    add_package_case(refusal "MSVC is refused MinGW's static library at configure time")
    add_package_case(name "GPUSHIP_LIBRARY_NAME names the DLL and its import library")
endif()
