#include "platform/storage.hpp"

#include "core/text.hpp"
#include "platform/windows/win32.hpp"

namespace gpuship::platform {

std::error_code flush_to_disk(const Path& file) {
    HANDLE opened = CreateFileW(long_form(file).c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr,
                                OPEN_EXISTING, 0, nullptr);
    // A virus scanner may be holding a file that is this new.
    if (opened == INVALID_HANDLE_VALUE) {
        return {};
    }
    const Handle handle(opened);
    return FlushFileBuffers(opened) != 0
               ? std::error_code()
               : std::error_code(static_cast<int>(GetLastError()), std::system_category());
}

bool exchange_folders(const Path& /*first*/, const Path& /*second*/) { return false; }

FolderLock::FolderLock(const Path& folder) {
    const size_t hash = std::hash<std::string>()(lowercase(narrow(long_form(folder))));
    HANDLE mutex = CreateMutexW(nullptr, FALSE, widen(cat("gpuship-folder-", hash)).c_str());
    WaitForSingleObject(mutex, INFINITE);
    handle_ = reinterpret_cast<intptr_t>(mutex);
}

FolderLock::~FolderLock() {
    const Handle mutex(reinterpret_cast<HANDLE>(handle_));  // NOLINT(performance-no-int-to-ptr)
    ReleaseMutex(mutex.get());
}

}  // namespace gpuship::platform
