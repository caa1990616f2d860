// The account that this process runs as.
#pragma once

#include "platform/files.hpp"

namespace gpuship::platform {

// Where programs keep that user's data on this machine. Empty if there is no such place.
Path users_data_folder();

// Whether `folder` exists and belongs to that account. A program that was started with an
// administrator's rights must run no code that its user could have written without them.
bool is_own_folder(const Path& folder);

}  // namespace gpuship::platform
