// What an application's folder says that it holds, for either system.
#pragma once

#include <set>

#include "bundle/find_sets.hpp"
#include "cli/disk.hpp"

namespace gpuship::cli {

// A folder where the loader looks.
struct Shelf {
    Path folder;
    bool is_generations = false;  // cuda/12 or cuda/13, which hold nothing of the application's
    std::vector<Path> entries;
    std::vector<bundle::Manifest> manifests;
    bool has_unreadable_manifest = false;

    // Where a file of that name is, or should be. Windows' names match in any letter case.
    [[nodiscard]] Path find(const std::string& name, platform::Os os) const;
};

struct Inventory {
    Path root;
    std::vector<Shelf> shelves;
    std::vector<bundle::Program> programs;
    std::vector<Error> unreadable;  // manifests and records
};

Inventory take_inventory(const Path& root);

// Where gpuship's shared libraries are, or should be, as the programs record them.
std::set<Path> shared_libraries(const Inventory& inventory);

// With `/` between its names.
std::string relative_text(const Path& path, const Path& root);

}  // namespace gpuship::cli
