#pragma once

#include "platform/machine.hpp"

namespace gpuship::platform {

// inspect_machine() for the system whose /sys, /proc and /dev are under `root`.
Machine inspect_system_tree(const Path& root);

}  // namespace gpuship::platform
