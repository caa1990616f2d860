// Compiled for the MSVC ABI. Microsoft's headers are not at hand, hence the declarations.

#include "subject.h"

#include <stdarg.h>

#pragma comment(lib, "LIBCMT")
#pragma comment(lib, "OLDNAMES")
#pragma comment(linker, "/export:msvc_subject")

extern "C" {
extern uint64_t __security_cookie;
extern thread_local constinit int _Init_thread_epoch;
int __stdio_common_vsprintf(uint64_t options, char* buffer, size_t size, const char* format,
                            void* locale, va_list arguments);
void plain_frame(Callback callback, uint64_t damage);
void frame_with_pointer(Callback callback, uint64_t damage);
void realigned_frame(Callback callback, uint64_t damage);
}

namespace {

// Volatile, or the optimiser would run the initialisers at compile time.
volatile int trace = 0;
uint64_t first_cookie = 0;
Callback exit_callback = nullptr;

struct Global {
    Global() { trace = trace * 10 + 2; }
    ~Global() {
        if (exit_callback != nullptr) {
            exit_callback();
        }
    }
} global;

void initialize_early() {
    first_cookie = __security_cookie;
    trace = trace * 10 + 1;
}

// cudart creates its heap from this section.
[[gnu::used, gnu::section(".CRT$XCB")]] const Callback early_initializer = initialize_early;

template <typename T>
T fill_buffer(size_t count, T value) {
    char buffer[16];
    volatile char* volatile bytes = buffer;
    for (size_t i = 0; i < count; ++i) {
        bytes[i] = 'x';
    }
    return value;
}

int sum_in_large_frame(int a, int b, int c, int d) {
    int frame[128 * 1024];
    volatile int* volatile deepest = frame;
    *deepest = a + b + c + d;
    return *deepest;
}

template <int Index = 0>
int local_static(int index, int (*make)(int)) {
    if constexpr (Index + 1 < static_count) {
        if (index != Index) {
            return local_static<Index + 1>(index, make);
        }
    }
    static const int value = make(Index);
    return value;
}

int next_thread_local() {
    thread_local int next = 100;
    return next++;
}

int print(uint64_t options, char* buffer, size_t size, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int result = __stdio_common_vsprintf(options, buffer, size, format, nullptr, arguments);
    va_end(arguments);
    return result;
}

constexpr Subject subject{
    .cookie = [] { return __security_cookie; },
    .cookie_seen_by_first_initializer = [] { return first_cookie; },
    .initializer_trace = []() -> int { return trace; },
    .call_at_exit = [](Callback callback) { exit_callback = callback; },
    .fill_buffer = fill_buffer<uint64_t>,
    .fill_buffer_real = fill_buffer<double>,
    .guarded_frames = {plain_frame, frame_with_pointer, realigned_frame},
    .sum_in_large_frame = sum_in_large_frame,
    .call_indirectly = [](double (*function)(int, double), int a,
                          double b) { return function(a, b); },
    .local_static = local_static<>,
    .thread_epoch = [] { return _Init_thread_epoch; },
    .next_thread_local = next_thread_local,
    .print = print,
};

}  // namespace

const Subject* msvc_subject() { return &subject; }
