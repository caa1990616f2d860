// Function-local statics. For each one, Microsoft's compiler emits
//
//     if (guard > _Init_thread_epoch) {
//         _Init_thread_header(&guard);
//         if (guard == -1) {
//             construct();  // _Init_thread_abort(&guard) if it throws
//             _Init_thread_footer(&guard);
//         }
//     }
//
// A finished guard holds its place in the order of all initialisations, counted up from INT_MIN.
// Each thread remembers how far that count had come when it last held the lock, and so skips the
// lock for every static that it is known to see complete.

#include <windows.h>

#include <climits>
#include <cstdint>

extern "C" {

// The compiled code reads this from the module's native TLS block. GCC only emulates thread_local,
// so the variable is placed in the block's template by hand.
[[gnu::section(".tls$")]] int _Init_thread_epoch = INT_MIN;

extern ULONG _tls_index;
extern const IMAGE_TLS_DIRECTORY _tls_used;

}  // extern "C"

namespace {

constexpr int not_started = 0;
constexpr int in_progress = -1;

// None of these needs construction or destruction, so statics work at any point in a module's life.
SRWLOCK lock = SRWLOCK_INIT;
CONDITION_VARIABLE guard_changed = CONDITION_VARIABLE_INIT;
int global_epoch = INT_MIN;

int& this_thread_epoch() {
    // GS:0x58 is the thread's array of TLS blocks, one per module.
    char** blocks = nullptr;
    asm volatile("movq %%gs:0x58, %0" : "=r"(blocks));
    const auto offset =
        reinterpret_cast<std::uintptr_t>(&_Init_thread_epoch) - _tls_used.StartAddressOfRawData;
    return *reinterpret_cast<int*>(blocks[_tls_index] + offset);
}

}  // namespace

extern "C" {

// Returns with the guard either finished, or claimed for the calling thread.
void _Init_thread_header(int* guard) noexcept {
    AcquireSRWLockExclusive(&lock);
    while (*guard == in_progress) {
        SleepConditionVariableSRW(&guard_changed, &lock, INFINITE, 0);
    }
    if (*guard == not_started) {
        *guard = in_progress;
    } else {
        this_thread_epoch() = global_epoch;
    }
    ReleaseSRWLockExclusive(&lock);
}

void _Init_thread_footer(int* guard) noexcept {
    AcquireSRWLockExclusive(&lock);
    *guard = ++global_epoch;
    this_thread_epoch() = global_epoch;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&guard_changed);
}

void _Init_thread_abort(int* guard) noexcept {
    AcquireSRWLockExclusive(&lock);
    *guard = not_started;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&guard_changed);
}

}  // extern "C"
