// Which sets to load. Everything here is a pure function of its arguments.
#pragma once

#include "bundle/find_sets.hpp"

namespace gpuship::bundle {

// The machine that the sets must run on, and the application's wishes.
struct Target {
    Os os = Os::Linux;
    int driver_cuda = 0;         // as CUDA gives it, such as 12040
    std::string driver_version;  // NVIDIA's number, if known
    std::string card_name;
    int capability = 0;
    uint32_t required_features = 0;
    int pinned_cuda = 0;
};

// The remedy for a card that is too old, naming the GeForce cards whose capability the program
// `serves`. `cuda` is the oldest generation that the program can use.
std::string advice_for_old_card(int capability, int cuda, const std::function<bool(int)>& serves);

// Why a library cannot run on the target's card, if it cannot.
Problem card_obstacle(Library library, int cuda, const std::optional<Version>& version,
                      const CardRange& range, const Target& target);

// Why the target's driver cannot run a library of that generation, if it cannot.
Problem driver_obstacle(Library library, int cuda, const Target& target);

// Why a set cannot be used, if it cannot: by the pin, the card, the driver or its files.
Problem obstacle(const LibrarySet& set, const Target& target);

// Whether any files of that feature are there, whole or not.
bool is_shipped(const Feature& feature, std::span<const LibrarySet> sets);

// The features that have a manifest or, if none has, those of gpuship's operations whose files were
// found.
uint32_t shipped_features(std::span<const LibrarySet> sets);

// A generation that has a set for each of some features, and the cards that they all run on.
struct Offer {
    int cuda = 0;
    CardRange cards;
};

// Those for `wanted`, oldest first, whatever the machine. Features with no set are left out, since
// no card or driver would bring them.
std::vector<Offer> offers_for(std::span<const LibrarySet> sets, uint32_t wanted, int pinned_cuda);

struct Choice {
    int cuda = 0;           // 0 if no set can run
    uint32_t features = 0;  // those that it serves
};

// The CUDA major version that serves the most required features, then the most others, and is the
// newest of those.
Choice choose(std::span<const LibrarySet> sets, const Target& target);

// The set that serves `feature` on `cuda`. If there is none, throws the reason that the user can
// do the most about. `root` is only named in messages.
const LibrarySet& pick(std::span<const LibrarySet> sets, const Target& target,
                       const Feature& feature, int cuda, const Path& root);

// The first whole set that holds `library` for `cuda`, whatever the machine. If there is none,
// throws what is wrong with the files.
const LibrarySet& pick_library(std::span<const LibrarySet> sets, Library library, int cuda, Os os,
                               const Path& root);

}  // namespace gpuship::bundle
