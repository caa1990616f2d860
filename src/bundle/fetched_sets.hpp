// What the programs' records of on-demand features mean for a folder's sets.
#pragma once

#include "bundle/library_set.hpp"
#include "bundle/program.hpp"

namespace gpuship::bundle {

// Programs that share a folder share its files, so each pin becomes the newest that any of them
// has.
void agree_on_pins(std::vector<Program>& programs);

// Adds a set with no files for each feature and generation that can be fetched, and that `sets`
// lacks.
void add_unfetched(std::vector<LibrarySet>& sets, const OnDemand& on_demand, const Path& root);

// Whether `set` has every file of `library` that the programs need.
bool has_needed_parts(const LibrarySet& set, Library library, std::span<const Program> programs);

// Gives the remedy of fetching to each fetched set that is damaged or not as pinned, and adds those
// that can be fetched.
void apply_pins(std::vector<LibrarySet>& sets, std::vector<Program> programs, const Path& root);

}  // namespace gpuship::bundle
