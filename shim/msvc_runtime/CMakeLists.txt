# What code from Microsoft's compiler expects of its C runtime and MinGW-w64 lacks. Link it beside
# cudart_static.lib in a MinGW build; an MSVC build has the real thing.
#
# MinGW's own start-up code does the rest: it runs the .CRT$XI* and .CRT$XC* initialisers before
# GCC's constructors, keeps an atexit table per module, and provides _tls_index.
#
# Each file holds its own initialisation, so it also works when a linker picks it from an archive.
add_library(gpuship_msvc_runtime OBJECT
    compiler_helpers.cpp
    formatted_output.cpp
    stack_cookie.cpp
    thread_safe_statics.cpp)
target_compile_features(gpuship_msvc_runtime PRIVATE cxx_std_20)

# MSVC's objects name their default libraries, which LLD would look for. The C runtime is replaced
# here; the other two are linked anyway, under the lower-case names that MinGW gives them.
foreach(library LIBCMT OLDNAMES Advapi32 Shell32)
    target_link_options(gpuship_msvc_runtime INTERFACE "LINKER:--Xlink=-nodefaultlib:${library}")
endforeach()
