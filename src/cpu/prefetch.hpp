// Asks for memory ahead of its use.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#ifndef __GNUC__
#include <xmmintrin.h>
#endif

namespace gpuship::cpu {

inline constexpr int64_t cache_line_bytes = 64;

inline void prefetch(const std::byte* memory, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += cache_line_bytes) {
#ifdef __GNUC__
        __builtin_prefetch(memory + done);
#else
        _mm_prefetch(reinterpret_cast<const char*>(memory + done), _MM_HINT_T0);
#endif
        // GCC removes a loop that only prefetches.
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
}

}  // namespace gpuship::cpu
