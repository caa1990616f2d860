// The sets that an application has, or can fetch.
#pragma once

#include "bundle/library_set.hpp"
#include "bundle/program.hpp"

namespace gpuship::bundle {

struct SearchFolder {
    Path path;
    int cuda = 0;  // 0 if it may hold any generation
};

// Where the application in `root` may have sets, in order of preference.
std::vector<SearchFolder> search_folders(const Path& root);

// Adds a set with no files for each feature and generation that can be fetched, and that `sets`
// lacks.
void add_unfetched(std::vector<LibrarySet>& sets, const OnDemand& on_demand, const Path& root);

// Every set in those folders, whole or not, and then those that the programs there can fetch.
std::vector<LibrarySet> find_sets(const Path& root, Os os);

}  // namespace gpuship::bundle
