# The examples link the static library, so each is one file that looks for `cuda/` beside itself.

add_executable(first first.c)
target_link_libraries(first PRIVATE gpuship::static)

find_package(SndFile CONFIG QUIET)
if(NOT SndFile_FOUND)
    find_library(GPUSHIP_SNDFILE_LIBRARY sndfile)
endif()
if(SndFile_FOUND OR GPUSHIP_SNDFILE_LIBRARY)
    foreach(example reverb spectrogram)
        add_executable(${example} ${example}.c)
        target_link_libraries(${example} PRIVATE gpuship::static
                              $<IF:$<BOOL:${SndFile_FOUND}>,SndFile::sndfile,${GPUSHIP_SNDFILE_LIBRARY}>)
    endforeach()
else()
    message(STATUS "gpuship: no libsndfile for this target, so reverb and spectrogram are left out")
endif()
