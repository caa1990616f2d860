// What the files in this folder need from each system's own folder. Not for use outside it.
#pragma once

#include <array>
#include <functional>
#include <system_error>

#include "platform/modules.hpp"

namespace gpuship::platform {

using Digest = std::array<uint8_t, 32>;

// Hashes the blocks that `next_block` gives, until an empty one.
Digest native_sha256(const std::function<std::span<std::byte>()>& next_block);

// How one attempt to load goes on this system, for as long as the object lives.
class LoadAttempt {
public:
    enum class Source { Application, System };

    explicit LoadAttempt(Source source);
    LoadAttempt(const LoadAttempt&) = delete;
    LoadAttempt& operator=(const LoadAttempt&) = delete;
    ~LoadAttempt();  // NOLINT(performance-trivially-destructible): not on Windows

    // Flags for dlopen or LoadLibraryEx.
    [[nodiscard]] unsigned flags() const { return flags_; }
    // The form of an absolute path that the system's loader takes at any length.
    static Path loadable(const Path& path);
    // Call it straight after the failure.
    static LoadFailure failure(const std::error_code& code);

private:
    unsigned flags_;
    [[maybe_unused]] uint32_t previous_error_mode_ = 0;
};

// The file behind a handle from dlopen or LoadLibraryEx.
Path module_file(void* handle);

}  // namespace gpuship::platform
