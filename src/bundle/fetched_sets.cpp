#include "bundle/fetched_sets.hpp"

#include <map>

namespace gpuship::bundle {
namespace {

void judge_fetched(LibrarySet& set, std::span<const Program> programs, const Path& root) {
    const auto lister = std::ranges::find_if(programs, [&](const Program& program) {
        return std::ranges::count(program.on_demand.features, set.feature) != 0;
    });
    set.is_left_over = !programs.empty() && lister == programs.end();
    if (lister == programs.end()) {
        return;
    }
    const std::vector<Package> pins =
        packages_for(lister->on_demand.packages, *set.feature, set.cuda);
    if (pins.empty()) {
        return;
    }
    const Error offer = not_fetched(*set.feature, pins, root);
    if (!std::ranges::equal(pins, set.packages, {}, &Package::sha256) ||
        (!set.problem && !has_needed_parts(set, set.feature->library, programs))) {
        set.problem = offer;
        set.version = pins.front().version;
    } else if (set.problem && set.problem->remedy == GPU_REMEDY_REINSTALL_PROGRAM) {
        set.problem = Error(*set.problem)
                          .with_remedy(offer.remedy, offer.advice)
                          .with_bytes(offer.needed_bytes, 0);
    }
}

}  // namespace

void agree_on_pins(std::vector<Program>& programs) {
    std::map<std::string, Package> newest;
    for (const Program& program : programs) {
        for (const Package& package : program.on_demand.packages) {
            Package& kept = newest.try_emplace(package.name, package).first->second;
            if (package.version > kept.version) {
                kept = package;
            }
        }
    }
    for (Program& program : programs) {
        for (Package& package : program.on_demand.packages) {
            package = newest.at(package.name);
        }
    }
}

void add_unfetched(std::vector<LibrarySet>& sets, const OnDemand& on_demand, const Path& root) {
    for (const Generation& generation : generations) {
        for (const Feature* feature : on_demand.features) {
            const std::vector<Package> packages =
                packages_for(on_demand.packages, *feature, generation.cuda);
            if (packages.empty() || std::ranges::any_of(sets, [&](const LibrarySet& set) {
                    return set.feature == feature && set.cuda == generation.cuda;
                })) {
                continue;
            }
            LibrarySet& set = sets.emplace_back();
            set.feature = feature;
            set.cuda = generation.cuda;
            set.folder = root / "cuda" / cat(generation.cuda);
            set.version = packages.front().version;
            set.problem = not_fetched(*feature, packages, root);
        }
    }
}

bool has_needed_parts(const LibrarySet& set, Library library, std::span<const Program> programs) {
    return std::ranges::all_of(parts(), [&](const Part& part) {
        return part.library != library || part.is_always_shipped() || part.is_optional ||
               !is_needed(part, programs) ||
               std::ranges::count(set.files, &part, &SetFile::part) != 0;
    });
}

void apply_pins(std::vector<LibrarySet>& sets, std::vector<Program> programs, const Path& root) {
    agree_on_pins(programs);
    for (LibrarySet& set : sets) {
        if (!set.packages.empty()) {
            judge_fetched(set, programs, root);
        }
    }
    // A library that only came with another goes the same way.
    for (LibrarySet& set : sets) {
        const auto owner = std::ranges::find_if(sets, [&](const LibrarySet& other) {
            return other.has_manifest && other.is_unfetched() && other.folder == set.folder &&
                   other.feature->ships(set.feature->library);
        });
        if (!set.has_manifest && owner != sets.end()) {
            set.problem = owner->problem;
        }
    }
    for (const Program& program : programs) {
        add_unfetched(sets, program.on_demand, root);
    }
}

}  // namespace gpuship::bundle
