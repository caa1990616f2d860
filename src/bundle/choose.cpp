#include "bundle/choose.hpp"

#include <bit>

#include "bundle/on_demand.hpp"

namespace gpuship::bundle {
namespace {

// Lower for an obstacle that is nearer to being overcome.
int distance(const Error& error) {
    return error.remedy == GPU_REMEDY_FETCH               ? 0
           : error.status == GPU_ERROR_NOT_SHIPPED        ? 3
           : error.status == GPU_ERROR_DEVICE_UNSUPPORTED ? 2
           : error.status == GPU_ERROR_DRIVER_TOO_OLD     ? 1
                                                          : 0;
}

Error absent(const Feature& feature, const Target& target, int cuda, const Path& root) {
    if ((target.required_features & feature.bit) == 0) {
        return Error(GPU_ERROR_NOT_SHIPPED,
                     cat("The feature \"", feature.name, "\" is not installed: there is no ",
                         library_name(feature.library), " in ", platform::to_utf8(root),
                         " or its cuda folder"))
            .with_remedy(GPU_REMEDY_REINSTALL_PROGRAM, "Install the program with that feature");
    }
    for (const Generation& generation : generations) {
        if (cuda == 0 && find_release(feature.library, generation.cuda) != nullptr &&
            generation.cuda <= target.driver_cuda / 1000 &&
            generation.least_capability <= target.capability) {
            cuda = generation.cuda;
        }
    }
    return missing_file(root / "cuda" / cat(cuda) /
                        entry_of(feature.library).file_name(target.os, cuda));
}

// Such as "a GeForce GTX 16 or RTX card, or a newer one".
std::string cards_for(const std::function<bool(int)>& serves) {
    const std::span all = geforce_series;
    std::vector<std::string> names;
    for (const Series& series : all) {
        if (serves(series.least_capability) && serves(series.most_capability)) {
            names.emplace_back(series.name);
        }
    }
    const auto is_rtx = [](std::string_view name) { return name.starts_with("RTX"); };
    if (std::ranges::count_if(names, is_rtx) == std::ranges::count_if(all, is_rtx, &Series::name)) {
        std::erase_if(names, is_rtx);
        names.emplace_back("RTX");
    }
    if (names.empty()) {
        return "a card that the program's author lists";
    }
    const std::string last = names.back();
    names.pop_back();
    const int next_family = all.back().most_capability + 10;
    return cat("a GeForce ", join(names, ", "), names.empty() ? "" : " or ", last, " card",
               serves(next_family) ? ", or a newer one" : "");
}

}  // namespace

std::string advice_for_old_card(int capability, int cuda, const std::function<bool(int)>& serves) {
    const Generation& oldest = generations.back();
    const char* ask = ", or ask the program's author for a version for ";
    const std::string other_version = capability < oldest.least_capability ? ""
                                      : capability < find_generation(cuda)->least_capability
                                          ? cat(ask, "CUDA ", oldest.cuda)
                                          : cat(ask, "this card");
    return cat("Use ", cards_for(serves), other_version, ". A new driver will not help");
}

Problem driver_obstacle(Library library, int cuda, const Target& target) {
    if (target.driver_cuda / 1000 >= cuda) {
        return std::nullopt;
    }
    const std::string needed = least_driver(*find_generation(cuda), target.os);
    const std::string found = target.driver_version.empty()
                                  ? cat("one for CUDA ", cuda_version_text(target.driver_cuda))
                                  : target.driver_version;
    return Error(GPU_ERROR_DRIVER_TOO_OLD,
                 cat("The NVIDIA driver is ", found, "; this program's ", library_name(library),
                     " for CUDA ", cuda, " needs ", needed, " or newer"))
        .with_versions(target.driver_version, needed);
}

Problem card_obstacle(Library library, int cuda, const std::optional<Version>& version,
                      const CardRange& range, const Target& target) {
    if (range.has(target.capability)) {
        return std::nullopt;
    }
    const std::string found = capability_text(target.capability);
    const std::string facts =
        cat(" has compute capability ", found, "; this program's ", library_name(library),
            version ? " " + version->text() : "", " for CUDA ", cuda);
    if (target.capability < range.least) {
        const std::string needed = capability_text(range.least);
        return Error(GPU_ERROR_DEVICE_UNSUPPORTED,
                     cat("The ", target.card_name, " is too old for this program. It", facts,
                         " needs ", needed, " or newer"))
            .with_remedy(GPU_REMEDY_USE_OTHER_CARD,
                         advice_for_old_card(target.capability, cuda,
                                             [&](int other) { return range.has(other); }))
            .with_versions(found, needed);
    }
    return Error(GPU_ERROR_DEVICE_UNSUPPORTED,
                 cat("The ", target.card_name, facts, " is older than that card"))
        .with_remedy(GPU_REMEDY_UPDATE_PROGRAM)
        .with_versions(found, "");
}

Problem obstacle(const LibrarySet& set, const Target& target) {
    const Library library = set.feature->library;
    if (target.pinned_cuda != 0 && set.cuda != target.pinned_cuda) {
        return Error(GPU_ERROR_NOT_SHIPPED,
                     cat("This program uses CUDA ", target.pinned_cuda, " only, and the ",
                         library_name(library), " in ", platform::to_utf8(set.folder),
                         " is for CUDA ", set.cuda))
            .with_versions(cat(set.cuda), cat(target.pinned_cuda));
    }
    // The card comes before the driver, since no update would help a card that is too old.
    if (Problem problem = card_obstacle(library, set.cuda, set.version,
                                        card_range(library, set.cuda, set.version), target)) {
        return problem;
    }
    if (Problem problem = driver_obstacle(library, set.cuda, target)) {
        return problem;
    }
    // The command cannot know what gpu_configure was told.
    return set.problem && target.pinned_cuda != 0 ? with_generation(*set.problem, set.cuda)
                                                  : set.problem;
}

bool is_shipped(const Feature& feature, std::span<const LibrarySet> sets) {
    return std::ranges::any_of(sets, [&](const LibrarySet& set) {
        return set.feature == &feature && !set.is_unfetched();
    });
}

uint32_t shipped_features(std::span<const LibrarySet> sets) {
    uint32_t listed = 0;
    uint32_t found = 0;
    for (const LibrarySet& set : sets) {
        (set.has_manifest ? listed : found) |=
            set.is_meant_for_gpuship() && !set.is_left_over ? set.feature->bit : 0;
    }
    return listed != 0 ? listed : found;
}

std::vector<Offer> offers_for(std::span<const LibrarySet> sets, uint32_t wanted, int pinned_cuda) {
    uint32_t shipped = 0;
    for (const LibrarySet& set : sets) {
        shipped |= set.feature->bit & wanted;
    }
    std::vector<Offer> offers;
    for (const Generation& generation : generations) {
        Offer offer{generation.cuda, {}};
        uint32_t lacking = shipped;
        for (const LibrarySet& set : sets) {
            if (set.cuda == offer.cuda && (lacking & set.feature->bit) != 0) {
                lacking &= ~set.feature->bit;
                const CardRange range = card_range(set.feature->library, set.cuda, set.version);
                offer.cards.least = std::max(offer.cards.least, range.least);
                if (range.newest_family != 0 && offer.cards.has(10 * range.newest_family)) {
                    offer.cards.newest_family = range.newest_family;
                }
            }
        }
        if (shipped != 0 && lacking == 0 && (pinned_cuda == 0 || pinned_cuda == offer.cuda)) {
            offers.insert(offers.begin(), offer);
        }
    }
    return offers;
}

Choice choose(std::span<const LibrarySet> sets, const Target& target) {
    const auto merit = [&](const Choice& choice) {
        return std::pair(std::popcount(choice.features & target.required_features),
                         std::popcount(choice.features));
    };
    Choice best;
    for (const Generation& generation : generations) {
        Choice candidate{generation.cuda, 0};
        for (const LibrarySet& set : sets) {
            const bool counts =
                set.is_meant_for_gpuship() || (target.required_features & set.feature->bit) != 0;
            if (set.cuda == generation.cuda && counts && !obstacle(set, target)) {
                candidate.features |= set.feature->bit;
            }
        }
        if (merit(candidate) > merit(best)) {
            best = candidate;
        }
    }
    return best;
}

const LibrarySet& pick(std::span<const LibrarySet> sets, const Target& target,
                       const Feature& feature, int cuda, const Path& root) {
    Problem nearest;
    int nearest_cuda = 0;
    const LibrarySet* other_generation = nullptr;
    for (const LibrarySet& set : sets) {
        if (set.feature != &feature) {
            continue;
        }
        Problem problem = obstacle(set, target);
        if (!problem && (set.cuda == cuda || (cuda == 0 && !set.is_meant_for_gpuship()))) {
            return set;
        }
        if (!problem) {
            other_generation = &set;
            continue;
        }
        // A card that no set serves is told of the one that asks the least, and a download is that
        // of the generation in use.
        if (!nearest || distance(*problem) < distance(*nearest) ||
            (problem->status == GPU_ERROR_DEVICE_UNSUPPORTED &&
             nearest->status == problem->status && set.cuda < nearest_cuda) ||
            (nearest->remedy == GPU_REMEDY_FETCH && distance(*problem) == 0 && set.cuda == cuda)) {
            nearest = std::move(problem);
            nearest_cuda = set.cuda;
        }
    }
    if (other_generation != nullptr && (!nearest || distance(*nearest) > 0)) {
        throw Error(
            GPU_ERROR_LIBRARY_MISMATCH,
            cat("The ", library_name(feature.library), " in ",
                platform::to_utf8(other_generation->folder), " is for CUDA ",
                other_generation->cuda, ", but this program's other libraries are for CUDA ", cuda))
            .with_versions(cat(other_generation->cuda), cat(cuda));
    }
    throw_if(nearest);
    throw absent(feature, target, target.pinned_cuda != 0 ? target.pinned_cuda : cuda, root);
}

const LibrarySet& pick_library(std::span<const LibrarySet> sets, Library library, int cuda, Os os,
                               const Path& root) {
    const LibrarySet* broken = nullptr;
    const LibrarySet* other_generation = nullptr;
    for (const LibrarySet& set : sets) {
        if (!set.feature->ships(library)) {
            continue;
        }
        if (set.cuda == cuda && !set.problem) {
            return set;
        }
        const LibrarySet*& first = set.cuda == cuda ? broken : other_generation;
        // Of several that would bring the library, its own is the smallest download.
        const bool is_better =
            first == nullptr || (first->is_unfetched() && set.feature->library == library);
        first = is_better ? &set : first;
    }
    if (broken != nullptr) {
        throw_if(broken->problem);
    }
    Error error = missing_file(root / "cuda" / cat(cuda) / entry_of(library).file_name(os, cuda));
    if (other_generation != nullptr) {
        error.cause += cat(". This program needs the ", library_name(library), " for CUDA ", cuda,
                           ", and the one in ", platform::to_utf8(other_generation->folder),
                           " is for CUDA ", other_generation->cuda);
        throw std::move(error).with_versions(cat(other_generation->cuda), cat(cuda));
    }
    throw Error(error);
}

}  // namespace gpuship::bundle
