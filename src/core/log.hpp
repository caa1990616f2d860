// The application's log callback.
#pragma once

#include <gpuship/status.h>

#include "core/text.hpp"

namespace gpuship {

// Waits for running calls of the previous callback.
void set_log_callback(gpu_log_callback callback, void* user_data, int32_t level);

bool logs(int32_t level) noexcept;
void log_text(int32_t level, const char* message) noexcept;
bool inside_log_callback() noexcept;

template <typename... Parts>
void log(int32_t level, const Parts&... parts) {
    if (logs(level)) {
        log_text(level, plain_text(cat(parts...)).c_str());
    }
}

}  // namespace gpuship
