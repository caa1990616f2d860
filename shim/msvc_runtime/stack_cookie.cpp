// Buffer security checks (/GS). A guarded function stores the cookie, XORed with its frame pointer,
// between its buffers and its return address. The copy is checked when the function returns, and
// when an exception passes through it.

#include <cpuid.h>
#include <immintrin.h>
#include <windows.h>

#include <bit>
#include <cstdint>

extern "C" {

std::uint64_t __security_cookie = 0;

// Takes the function's copy in RCX. Callers keep their return value in RAX or XMM0 across the call,
// so it must change no register. Interrupt 0x29 is __fastfail, which ends the process without
// running any handler; its reason 2 is FAST_FAIL_STACK_COOKIE_CHECK_FAILURE.
[[gnu::naked]] void __security_check_cookie(std::uint64_t) {
    asm(R"(
        cmpq __security_cookie(%rip), %rcx
        jne 1f
        ret
    1:  movl $2, %ecx
        int $0x29
        ud2
    )");
}

}  // extern "C"

namespace {

// Zero on a processor without RDRAND.
[[gnu::target("rdrnd")]] std::uint64_t hardware_random() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_RDRND) == 0) {
        return 0;
    }
    constexpr int attempts = 10;  // The instruction may be out of entropy for a moment.
    unsigned long long value = 0;
    for (int i = 0; i < attempts && _rdrand64_step(&value) == 0; ++i) {
    }
    return value;
}

// This runs under the loader lock, where Windows' random number generators are out of bounds: they
// may load further DLLs. The clocks, IDs and addresses stand in where there is no RDRAND.
int initialize_cookie() {
    FILETIME now{};
    GetSystemTimeAsFileTime(&now);
    const std::uint64_t sources[] = {
        hardware_random(),
        __rdtsc(),
        std::bit_cast<std::uint64_t>(now),
        GetCurrentProcessId(),
        GetCurrentThreadId(),
        reinterpret_cast<std::uintptr_t>(&now),
        reinterpret_cast<std::uintptr_t>(&__security_cookie),
    };
    std::uint64_t mixed = 0;
    for (const std::uint64_t source : sources) {
        mixed = std::rotl((mixed ^ source) * 0x9e3779b97f4a7c15, 32);
    }
    // Two zero bytes on top, as in MSVC: an overrunning string copy cannot write them and go on.
    __security_cookie = mixed >> 16;
    return 0;
}

// The start-up code calls the .CRT$XI* entries in name order, before any C++ initialiser.
[[gnu::used, gnu::section(".CRT$XIB")]] int (*const cookie_initializer)() = initialize_cookie;

// What the compiler appends to a guarded function's unwind information.
struct CookieLocation {
    static constexpr std::int32_t flag_mask = 7;
    static constexpr std::int32_t realigned_flag = 4;

    std::int32_t offset_and_flags;
    // Present only with realigned_flag, for a frame with over-aligned locals.
    std::int32_t aligned_base_offset;
    std::int32_t alignment;
};

std::uint64_t stored_cookie(std::intptr_t frame, const CookieLocation* location) {
    if ((location->offset_and_flags & CookieLocation::realigned_flag) != 0) {
        frame = (frame + location->aligned_base_offset) & -std::intptr_t{location->alignment};
    }
    const std::int32_t offset = location->offset_and_flags & ~CookieLocation::flag_mask;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    return *reinterpret_cast<const std::uint64_t*>(frame + offset);
}

// Byte 3 of UNWIND_INFO holds the frame register, if any, and above it that register's distance
// from the frame in units of 16 bytes.
std::uint64_t frame_pointer(std::intptr_t frame, const DISPATCHER_CONTEXT& dispatch) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* unwind_info = reinterpret_cast<const std::uint8_t*>(
        dispatch.ImageBase + dispatch.FunctionEntry->UnwindData);
    const int frame_register = unwind_info[3] & 0xf;
    const int distance = frame_register != 0 ? (unwind_info[3] >> 4) * 16 : 0;
    return static_cast<std::uint64_t>(frame + distance);
}

}  // namespace

// The exception handler of a guarded function that has none of its own. It keeps the unwinder from
// trusting an overwritten return address.
extern "C" EXCEPTION_DISPOSITION __GSHandlerCheck(EXCEPTION_RECORD*, void* establisher_frame,
                                                  CONTEXT*, DISPATCHER_CONTEXT* dispatch) {
    const auto frame = reinterpret_cast<std::intptr_t>(establisher_frame);
    const auto* location = static_cast<const CookieLocation*>(dispatch->HandlerData);
    __security_check_cookie(stored_cookie(frame, location) ^ frame_pointer(frame, *dispatch));
    return ExceptionContinueSearch;
}
