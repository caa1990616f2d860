#include "platform/user.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "platform/process.hpp"

namespace gpuship::platform {

// The XDG rules say to ignore a relative path.
Path users_data_folder() {
    const Path data = environment("XDG_DATA_HOME").value_or("");
    const Path home = environment("HOME").value_or("");
    return data.is_absolute() ? data : home.is_absolute() ? home / ".local" / "share" : Path();
}

bool is_own_folder(const Path& folder) {
    struct stat status {};
    return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid();
}

}  // namespace gpuship::platform
