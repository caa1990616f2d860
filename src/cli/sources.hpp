// Finding NVIDIA's libraries in the folders that `gpuship bundle` is given.
#pragma once

#include "bundle/library_set.hpp"

namespace gpuship::cli {

struct SourceSet {
    platform::Os os;
    bundle::LibrarySet set;
};

// Whole sets for all of `features`, for each system and CUDA major version that has them all.
// Earlier roots win. Throws, naming what is missing or wrong, if there is none.
std::vector<SourceSet> find_source_sets(const std::vector<platform::Path>& roots,
                                        const std::vector<const bundle::Feature*>& features);

}  // namespace gpuship::cli
