// Taking single files out of a wheel. The caller names each file and its place, so no path in the
// archive decides where anything is written.
#pragma once

#include "cli/fetch/events.hpp"

namespace gpuship::cli {

// Writes the library `name`, from whichever of the wheel's folders, to `target`. False if the wheel
// has none. A failure leaves no file.
bool unpack_library(const platform::Path& wheel, const std::string& name,
                    const platform::Path& target, Events& events);

// The same for the wheel's licence.
bool unpack_licence(const platform::Path& wheel, const platform::Path& target, Events& events);

}  // namespace gpuship::cli
