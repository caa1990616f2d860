#include "shim/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>

namespace gpuship::nvtx {

Range::Range(const char* name) noexcept {
    // NVTX sets itself up in its first call, and other threads would read its table meanwhile.
    static const bool ready = (nvtxInitialize(nullptr), true);
    static_cast<void>(ready);
    nvtxRangePushA(name);
}

Range::~Range() { nvtxRangePop(); }

}  // namespace gpuship::nvtx
