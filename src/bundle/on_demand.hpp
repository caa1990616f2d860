// Features that are not shipped with a program, and that `gpuship fetch` downloads for it.
#pragma once

#include "bundle/catalog.hpp"
#include "bundle/document.hpp"
#include "core/error.hpp"

namespace gpuship::bundle {

// One of NVIDIA's wheels.
struct Package {
    std::string name;
    Version version;
    uint64_t size = 0;
    uint64_t unpacked = 0;  // the most that is taken from it; 0 if unknown
    std::string sha256;

    bool operator==(const Package&) const = default;
};

// What a program's record says of them.
struct OnDemand {
    std::vector<const Feature*> features;
    std::vector<Package> packages;  // for each generation that the program accepts
    std::string index;              // the author's mirror, or empty

    bool operator==(const OnDemand&) const = default;
};

// The catalog's own pins.
std::vector<Package> pinned_packages(Os os, Processor processor);

// That of `library` for CUDA `cuda`, or null if `packages` lacks it.
const Package* package_of(std::span<const Package> packages, Library library, int cuda);

// All that `feature` needs, with its own library's first. None if `packages` lacks any.
std::vector<Package> packages_for(std::span<const Package> packages, const Feature& feature,
                                  int cuda);

// GPU_ERROR_NOT_SHIPPED, with the remedy and the size of the download.
Error not_fetched(const Feature& feature, std::span<const Package> packages, const Path& root);

// If `error` advises fetching, its command then names the generation, and examines no card.
Error with_generation(Error error, int cuda);

// Where features are fetched to if the application's folder, `root`, is read-only. Each folder has
// its own, for each user. Empty if the user has no home.
Path users_folder(const Path& root);

// Refuses `url`, as the value of `option`, unless it can be an index's.
void check_index_url(const char* option, const std::string& url);

// Null unless `entry` is a package with all that a download needs.
std::optional<Package> read_package(const std::string& name, const Json& entry);

OnDemand read_on_demand(const Document& document, const Json& json);
void write_on_demand(const OnDemand& on_demand, Json& json);

}  // namespace gpuship::bundle
