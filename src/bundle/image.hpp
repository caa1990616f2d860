// Reads a shared library's headers without mapping it, on any system. Mapping a file that is cut
// short kills the process with SIGBUS, so every file comes through here first.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/version.hpp"
#include "platform/files.hpp"

namespace gpuship::bundle {

struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
};

struct Image {
    std::vector<std::string> imports;
    std::optional<Version> version;  // from a DLL's version resource
    Extent constants;                // .rodata or .rdata
};

// Throws GPU_ERROR_LIBRARY_DAMAGED unless `file` is a whole x64 shared library for `os`.
Image inspect_image(const platform::File& file, platform::Os os);

// The digits and underscores that first follow `prefix` among the image's constants.
std::optional<std::string> find_number_after(const platform::File& file, const Image& image,
                                             std::string_view prefix);

}  // namespace gpuship::bundle
