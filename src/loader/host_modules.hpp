// NVIDIA's libraries that others have loaded into this process. An import binds to the first loaded
// module of its name, whatever its folder, so ours cannot simply be loaded beside them.
#pragma once

#include "bundle/library_set.hpp"

namespace gpuship::loader {

// `set` as it would have to be loaded, given the modules in `loaded`. A family of which the host
// has loaded any part is taken whole from the host's folder; if that cannot be done, the result's
// problem is GPU_ERROR_LIBRARY_CONFLICT. The same file from another of `all_sets` is not the
// host's.
bundle::LibrarySet with_host_modules(const bundle::LibrarySet& set,
                                     const std::vector<platform::Path>& loaded,
                                     std::span<const bundle::LibrarySet> all_sets);

// `reason` is why the host's files will not do.
Error conflict(const bundle::SetFile& host_file, const std::string& reason);

// Toolkit libraries in `after` that are neither in `before` nor in a folder of `own`. The
// compilers do not count.
std::vector<platform::Path> strangers(const std::vector<platform::Path>& before,
                                      const std::vector<platform::Path>& after,
                                      const std::vector<platform::Path>& own);

}  // namespace gpuship::loader
