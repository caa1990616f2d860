// What the application's own CUDA code needs of this process, from wherever it has said so.
#pragma once

#include "bundle/program.hpp"

namespace gpuship::loader {

// The bundle's records and gpu_options' own. Throws if a record cannot be read.
std::vector<bundle::Program> read_programs();

// A library that the application calls itself.
struct Link {
    bundle::Library library;
    int cuda;

    bool operator==(const Link&) const = default;
};

// It takes no lock and allocates nothing. `link.cuda` must be a known generation.
void declare(Link link) noexcept;

// Those that have been declared, and those that `programs` record.
std::vector<Link> links_of(const std::vector<bundle::Program>& programs);

}  // namespace gpuship::loader
