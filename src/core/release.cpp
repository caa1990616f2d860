#include "core/release.hpp"

#include <array>

#include "core/error.hpp"

namespace gpuship {
namespace {

struct FailedReleases {
    uint64_t count;
    std::array<char, 64> latest_call;
    int32_t latest_code;
};

thread_local FailedReleases failed{};

}  // namespace

void note_failed_release(const char* vendor_call, int32_t code) noexcept {
    ++failed.count;
    copy_text(failed.latest_call, vendor_call);
    failed.latest_code = code;
}

ReleaseWatch::ReleaseWatch() noexcept : count_before_(failed.count) {}

void ReleaseWatch::check() const {
    if (failed.count != count_before_) {
        throw Error(GPU_ERROR_VENDOR_FAILED,
                    "The NVIDIA driver or a library refused to take back a resource")
            .with_vendor(failed.latest_call.data(), failed.latest_code);
    }
}

}  // namespace gpuship
