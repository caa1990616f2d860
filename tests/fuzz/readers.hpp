#pragma once

#include <filesystem>

namespace testing {

// Gives the file to the PE, ELF, manifest and record readers. It throws if one of them fails other
// than by refusing the file, or lets a name through that leaves the folder.
int readers_that_accept(const std::filesystem::path& path);

}  // namespace testing
