// Writing files, for the `gpuship` command only: the library writes none.
#pragma once

#include <optional>
#include <system_error>

#include "platform/files.hpp"

namespace gpuship::platform {

// These stand in for std::filesystem's, which hands Windows a long path in a form that it refuses.
std::error_code make_folders(const Path& folder);
// It replaces a file, but not a folder.
std::error_code move_entry(const Path& from, const Path& to);
std::error_code make_hard_link(const Path& file, const Path& link);
// A file or a folder, with links as links.
std::error_code copy_entry(const Path& from, const Path& to);
// As much as can be removed. A link is removed, not followed.
void remove_tree(const Path& path);
void remove_if_empty(const Path& folder);

bool is_link(const Path& path);

// Whether both exist, and were last written at the same time.
bool same_write_time(const Path& first, const Path& second);
void copy_write_time(const Path& from, const Path& to);

// The form in which a standard stream can open a path of any length.
Path openable(const Path& path);

// The bytes that this user can still write on the folder's disk. Nothing if the system does not
// say.
std::optional<uint64_t> free_space(const Path& folder);

// Has the system write the file's contents to the disk.
std::error_code flush_to_disk(const Path& file);

// Gives each of two folders the other's name in one step. False if the system cannot.
bool exchange_folders(const Path& first, const Path& second);

// Waits until no other `gpuship` holds the same folder. It leaves no trace there, and ends with the
// process however that ends.
class FolderLock {
public:
    // It calls `before_waiting`, if that is given, unless the folder is free.
    FolderLock(const Path& folder, const std::function<void()>& before_waiting);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    intptr_t handle_;
};

}  // namespace gpuship::platform
