// The sets that this process has loaded, for gpuship's features or for the application's own calls.
#pragma once

#include "loader/load_set.hpp"
#include "loader/programs.hpp"

namespace gpuship::loader {

// Loads the files at `picked`'s place as they are now, unless a set for its feature and generation
// is loaded. Returns that set. A failure that asking again would not change is remembered.
const bundle::LibrarySet& load_once(const bundle::LibrarySet& picked);

// Null until it is loaded. The object then stays as it is, where it is.
const LoadedLibrary* find_loaded(Link link);

// Null unless `address` is that of a loaded library's object.
const LoadedLibrary* loaded_at(const void* address);

// As they were loaded.
std::vector<bundle::LibrarySet> loaded_sets();

}  // namespace gpuship::loader
