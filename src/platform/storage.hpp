// Writing files, for the `gpuship` command only: the library writes none.
#pragma once

#include <system_error>

#include "platform/files.hpp"

namespace gpuship::platform {

// Has the system write the file's contents to the disk.
std::error_code flush_to_disk(const Path& file);

// Gives each of two folders the other's name in one step. False if the system cannot.
bool exchange_folders(const Path& first, const Path& second);

// Waits until no other `gpuship` holds the same folder. It leaves no trace there, and ends with the
// process however that ends.
class FolderLock {
public:
    explicit FolderLock(const Path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    intptr_t handle_;
};

}  // namespace gpuship::platform
