/* The fixed part of a link-time shim. Generate.cmake writes the rest from NVIDIA's headers: one
 * function for each of theirs, which jumps through a slot that its first call fills.
 *
 * It is compiled in the application's build, as C or as C++, after these are defined:
 *
 *   SHIM_LIBRARY   a GPU_LIBRARY_* value
 *   SHIM_NAME      the library's name, as text
 *   SHIM_UNIT      the unit's name, as text
 *   SHIM_CUDA      the CUDA major version of the headers
 *   SHIM_COUNT     the number of functions */
#ifndef GPU_LINK_SHIM_H
#define GPU_LINK_SHIM_H

#include <gpuship/library.h>
#include <gpuship/status.h>
#include <stdlib.h>
#include <string.h>

#ifdef _MSC_VER
#include <intrin.h>
/* On x64 it gives volatile accesses the same order. */
#define SHIM_LOAD(place) (place)
#define SHIM_STORE(place, value) ((place) = (value))
#define SHIM_CLAIM(place) (_InterlockedExchange(&(place), 1) == 0)
#define SHIM_COLD __declspec(noinline)
#else
#define SHIM_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define SHIM_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define SHIM_CLAIM(place) (__atomic_exchange_n(&(place), 1, __ATOMIC_ACQ_REL) == 0)
#define SHIM_COLD __attribute__((noinline, cold, unused))
#endif

static gpu_function volatile shim_slots[SHIM_COUNT];

/* The linker takes a unit only if the program calls it. `gpuship bundle` looks for this text in the
 * built file, to learn which parts of a library to ship. */
static const char* volatile shim_mark;

/* Before main, so that gpu_available() knows of the library and its generation. */
static void shim_announce(void) {
    shim_mark = "gpuship-shim-unit:" SHIM_UNIT ";";
    gpu_library_require(SHIM_LIBRARY, SHIM_CUDA);
}

#ifdef _MSC_VER
/* Among the C runtime's initialisers for libraries, which come before the application's. The slots'
 * user names it, or the linker could drop it. */
#pragma section(".CRT$XCL", read)
__declspec(allocate(".CRT$XCL")) static void (*const volatile shim_initialiser)(void) =
    shim_announce;
#define SHIM_KEEP_INITIALISER() (void)(shim_initialiser == NULL)
#else
__attribute__((constructor(101))) static void shim_initialiser(void) { shim_announce(); }
#define SHIM_KEEP_INITIALISER() (void)0
#endif

/* A library that was loaded late is torn down early: before static objects that may still hold its
 * handles. So from exit on, each call asks gpuship again, which knows whether that has happened. */
static void shim_forget(void) {
    int index;
    for (index = 0; index < SHIM_COUNT; ++index) {
        SHIM_STORE(shim_slots[index], (gpu_function)NULL);
    }
}

/* NULL, with the cause as gpuship's last error, if the function cannot be called. */
SHIM_COLD static gpu_function shim_resolve(int index, const char* name, uint32_t flags) {
    static gpu_library volatile libraries[GPU_LOAD_FILES_ONLY + 1];
    static volatile long is_watching;
    gpu_library library = SHIM_LOAD(libraries[flags]);
    gpu_function function = NULL;
    SHIM_KEEP_INITIALISER();
    if (library == NULL) {
        if (gpu_library_load(SHIM_LIBRARY, SHIM_CUDA, flags, &library) != GPU_OK) {
            return NULL;
        }
        if (SHIM_CLAIM(is_watching)) {
            (void)atexit(shim_forget);
        }
        SHIM_STORE(libraries[flags], library);
    }
    if (gpu_library_symbol(library, name, &function) == GPU_OK) {
        SHIM_STORE(shim_slots[index], function);
    }
    return function;
}

/* After a failure of shim_resolve. GPU_ERROR_DEVICE_LOST means that the process is ending, which
 * frees everything anyway. */
SHIM_COLD static int shim_failed_with(gpu_status status) {
    gpu_error_info info;
    info.struct_size = sizeof info;
    return gpu_last_error(&info) == GPU_OK && info.status == status;
}

SHIM_COLD static void shim_copy_cause(char* text, size_t room) {
    if (text != NULL && room != 0) {
        const size_t length = strlen(gpu_last_error_message());
        const size_t kept = length < room ? length : room - 1;
        memcpy(text, gpu_last_error_message(), kept);
        text[kept] = '\0';
    }
}

/* For the functions that name a code, so that a program's own error message gives the real cause.
 * Their text must last for good, so it is that of the first failure. */
SHIM_COLD static const char* shim_cause(void) {
    static char text[2048];
    static volatile long is_claimed;
    static volatile long is_written;
    if (SHIM_CLAIM(is_claimed)) {
        shim_copy_cause(text, sizeof text);
        SHIM_STORE(is_written, 1);
    }
    return SHIM_LOAD(is_written) != 0 ? text : SHIM_NAME " is not available";
}

/* Leaves the vendor's function in `shim_target`, or else runs `failure`, which must return. A
 * header may have renamed `function` by a macro, and the library exports the new name. */
#define SHIM_ENTER(index, function, flags, failure)                                \
    gpu_function shim_target = SHIM_LOAD(shim_slots[index]);                       \
    if (shim_target == NULL &&                                                     \
        (shim_target = shim_resolve(index, SHIM_TEXT(function), flags)) == NULL) { \
        failure;                                                                   \
    }
#define SHIM_TEXT(name) #name

#endif
