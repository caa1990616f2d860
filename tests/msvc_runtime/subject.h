// The code under test, which is compiled for the MSVC ABI, as seen from MinGW.
#pragma once

#include <stddef.h>
#include <stdint.h>

using Callback = void (*)();

// Calls back from a frame that __GSHandlerCheck guards, after XORing `damage` into its cookie.
using GuardedFrame = void (*)(Callback callback, uint64_t damage);

constexpr int static_count = 32;
constexpr int frame_kinds = 3;

struct Subject {
    uint64_t (*cookie)();
    uint64_t (*cookie_seen_by_first_initializer)();
    // One digit for each initialiser that has run, in order.
    int (*initializer_trace)();
    // The callback runs from a static destructor.
    void (*call_at_exit)(Callback callback);

    // Each writes `count` bytes to a guarded buffer of 16, and returns `value`.
    uint64_t (*fill_buffer)(size_t count, uint64_t value);
    double (*fill_buffer_real)(size_t count, double value);
    GuardedFrame guarded_frames[frame_kinds];

    // Adds its arguments up in a frame of 512 KiB.
    int (*sum_in_large_frame)(int a, int b, int c, int d);
    double (*call_indirectly)(double (*function)(int, double), int a, double b);

    // The value of a function-local static, which `make` gives on first use.
    int (*local_static)(int index, int (*make)(int index));
    int (*thread_epoch)();
    int (*next_thread_local)();

    int (*print)(uint64_t options, char* buffer, size_t size, const char* format, ...);
};

extern "C" const Subject* msvc_subject();
