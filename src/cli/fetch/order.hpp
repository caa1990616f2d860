// What `gpuship fetch` is to bring, and which generation of it suits this machine.
#pragma once

#include <set>

#include "bundle/fetched_sets.hpp"
#include "bundle/find_sets.hpp"

namespace gpuship::cli {

struct Order {
    // With no `names`, the features are all that the programs in `folder` can fetch.
    Order(platform::Path folder, const std::vector<std::string>& names);

    [[nodiscard]] uint32_t feature_bits() const;
    // The generations of the libraries that the programs call themselves
    [[nodiscard]] std::set<int> linked_generations() const;
    // Whether a program's record lists it, so that its files are to follow the record's pins.
    [[nodiscard]] bool is_on_demand(const bundle::Feature& feature) const;

    platform::Path root;
    std::vector<bundle::Program> programs;
    std::vector<const bundle::Feature*> features;
    std::vector<bundle::Package> packages;  // the programs' pins, and then the catalog's
    std::string mirror;                     // the programs' own, if they name one
};

// `given`, unless that is 0. Then it probes the driver in a child process, and throws why no
// download would help if none would.
int choose_generation(const Order& order, int given);

}  // namespace gpuship::cli
