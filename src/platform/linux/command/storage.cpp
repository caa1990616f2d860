#include "platform/storage.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

namespace gpuship::platform {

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
FolderLock::FolderLock(const Path& folder)
    : handle_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    while (flock(static_cast<int>(handle_), LOCK_EX) != 0 && errno == EINTR) {
    }
}

FolderLock::~FolderLock() { close(static_cast<int>(handle_)); }

}  // namespace gpuship::platform
