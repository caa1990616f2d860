#include "platform/storage.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

namespace gpuship::platform {

namespace fs = std::filesystem;

std::error_code make_folders(const Path& folder) {
    std::error_code code;
    fs::create_directories(folder, code);
    return code;
}

std::error_code move_entry(const Path& from, const Path& to) {
    std::error_code code;
    fs::rename(from, to, code);
    return code;
}

std::error_code make_hard_link(const Path& file, const Path& link) {
    std::error_code code;
    fs::create_hard_link(file, link, code);
    return code;
}

std::error_code copy_entry(const Path& from, const Path& to) {
    std::error_code code;
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks, code);
    return code;
}

void remove_tree(const Path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

void remove_if_empty(const Path& folder) { rmdir(folder.c_str()); }

bool is_link(const Path& path) {
    std::error_code ignored;
    return fs::is_symlink(path, ignored);
}

bool same_write_time(const Path& first, const Path& second) {
    std::error_code first_code;
    std::error_code second_code;
    return fs::last_write_time(first, first_code) == fs::last_write_time(second, second_code) &&
           !first_code && !second_code;
}

void copy_write_time(const Path& from, const Path& to) {
    std::error_code ignored;
    fs::last_write_time(to, fs::last_write_time(from, ignored), ignored);
}

Path openable(const Path& path) { return path; }

std::optional<uint64_t> free_space(const Path& folder) {
    std::error_code code;
    const fs::space_info space = fs::space(folder, code);
    return code || space.capacity == 0 ? std::nullopt : std::optional(space.available);
}

std::error_code flush_to_disk(const Path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const int code = descriptor < 0 || fdatasync(descriptor) != 0 ? errno : 0;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return {code == EINVAL ? 0 : code, std::generic_category()};
}

bool exchange_folders(const Path& first, const Path& second) {
    return renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
}

// A file system with no locks is used without one.
FolderLock::FolderLock(const Path& folder, const std::function<void()>& before_waiting)
    : handle_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
        before_waiting) {
        before_waiting();
    }
    while (flock(static_cast<int>(handle_), LOCK_EX) != 0 && errno == EINTR) {
    }
}

FolderLock::~FolderLock() { close(static_cast<int>(handle_)); }

}  // namespace gpuship::platform
