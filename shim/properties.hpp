// NVIDIA's libraries all give their version the same way. For this folder's sources only.
#pragma once

#include <library_types.h>

#include "core/version.hpp"

namespace gpuship::shim {

// `get` is a checked call of the library's GetProperty.
template <typename Get>
Version version_from_properties(const Get& get) {
    const auto part = [&](libraryPropertyType type) {
        int value = 0;
        get(type, &value);
        return value;
    };
    const int major = part(MAJOR_VERSION);
    const int minor = part(MINOR_VERSION);
    return Version::of(major, minor, part(PATCH_LEVEL));
}

}  // namespace gpuship::shim
