// Maps a set that has been chosen, and asks its libraries what they are.
#pragma once

#include <map>

#include "bundle/library_set.hpp"
#include "loader/options.hpp"
#include "platform/modules.hpp"

namespace gpuship::loader {

struct LoadedLibrary {
    bundle::SetFile file;
    platform::Module module;
    std::vector<platform::Module> parts;  // its other files
    int cuda;
    Version version;
    bundle::CardRange cards;
};

// Of one generation.
using LoadedLibraries = std::map<bundle::Library, LoadedLibrary>;

// Why the system would not load one of the files of `set`.
Error explain_failure(const platform::LoadFailure& failure, const bundle::SetFile& file,
                      const bundle::LibrarySet& set);

// Loads every file of `set`, dependencies first, and adds its libraries to `loaded`. Those that are
// there already stay as they are. Fills in the versions that only a loaded library tells.
void load_set(bundle::LibrarySet& set, const Options& options, LoadedLibraries& loaded);

// Points the shim's table at it, for gpuship's own calls.
void bind_table(const LoadedLibrary& library);

}  // namespace gpuship::loader
