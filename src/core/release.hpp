// Resources are given back in destructors, which cannot throw. A vendor's refusal there is noted
// here, so that the call it happened in can still report it.
#pragma once

#include <cstdint>

namespace gpuship {

void note_failed_release(const char* vendor_call, int32_t code) noexcept;

// Watches the calling thread from its construction on.
class ReleaseWatch {
public:
    ReleaseWatch() noexcept;

    // Throws GPU_ERROR_VENDOR_FAILED if a release has failed.
    void check() const;

private:
    uint64_t count_before_;
};

}  // namespace gpuship
