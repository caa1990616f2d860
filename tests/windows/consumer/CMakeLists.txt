# An application that takes an installed gpuship. LINK is the target to use.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(gpuship 1 REQUIRED ${COMPONENTS})
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE ${LINK})
if(LINK STREQUAL "gpuship::gpuship")
    add_custom_command(TARGET consumer POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:gpuship::gpuship> $<TARGET_FILE_DIR:consumer>)
endif()
