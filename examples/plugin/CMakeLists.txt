# A plug-in with gpuship inside it, and a host that knows nothing of gpuship.
cmake_minimum_required(VERSION 3.21)
project(plugin C)

set(PLUGIN_BUNDLE "" CACHE STRING "More arguments for gpuship_bundle, such as FEATURES;fft;DOWNLOAD")

find_package(gpuship 1 REQUIRED COMPONENTS static)

add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE gpuship::static)
set_target_properties(plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY plugin)
gpuship_bundle(plugin NO_COMMAND ${PLUGIN_BUNDLE})

add_executable(host host.c)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
