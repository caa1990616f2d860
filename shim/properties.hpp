// NVIDIA's libraries all give their version the same way. For this folder's sources only.
#pragma once

#include <library_types.h>

#include "shim/table.hpp"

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

// The same with a table of its own, which `get` is given first.
template <typename Table, typename Get>
Identity identify(const platform::Module& module, const Get& get) {
    Table table;
    Identity identity{table.bind(module), {}};
    if (identity.missing.empty()) {
        identity.version =
            version_from_properties([&](auto type, int* value) { get(table, type, value); });
    }
    return identity;
}

}  // namespace gpuship::shim
