// Windows files for tests on any system.
#pragma once

#include <string>

namespace testing {

// The headers of an x64 DLL that imports kernel32, with that version and those constants. It has
// no code, and cannot be loaded.
std::string dll_image(const std::string& version, const std::string& constants = "");

}  // namespace testing
