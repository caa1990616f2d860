#include "cli/fetch/delivery.hpp"

#include "cli/bundle/licences.hpp"
#include "cli/fetch/wheel.hpp"

namespace gpuship::cli {
namespace {

using bundle::Feature;
using bundle::Library;
using bundle::LibrarySet;
using bundle::Part;

bool share_a_library(const Feature& first, const Feature& second) {
    return std::ranges::any_of(record_of(first.library).closure,
                               [&](Library library) { return second.ships(library); });
}

}  // namespace

Delivery::Delivery(const Order& order, int cuda, Path folder)
    : order_(order), cuda_(cuda), folder_(std::move(folder)) {
    std::vector<const Feature*> wanted = order.features;
    for (const LibrarySet& set : bundle::sets_on_disk(order.root, platform::host_os())) {
        if (set.cuda != cuda || std::ranges::none_of(order.features, [&](const Feature* feature) {
                return share_a_library(*feature, *set.feature);
            })) {
            continue;
        }
        // Sets that share a file must move to a new release together.
        if (!set.packages.empty() && std::ranges::count(wanted, set.feature) == 0) {
            wanted.push_back(set.feature);
        }
        if (set.problem) {
            continue;
        }
        const Problem damage =
            problem_of([&] { std::ranges::for_each(set.files, bundle::verify_hash); });
        if (!damage) {
            whole_.push_back(set);
        } else if (is_out_of_reach(set)) {
            throw Error(*damage).with_remedy(
                GPU_REMEDY_REINSTALL_PROGRAM,
                "Run this again as an administrator, or reinstall the program");
        }
    }
    for (const Feature* feature : wanted) {
        const std::span libraries = record_of(feature->library).closure;
        if (std::ranges::any_of(whole_, [&](const LibrarySet& set) {
                return set.feature == feature && std::ranges::all_of(libraries, [&](Library one) {
                           return can_supply(set, one);
                       });
            })) {
            continue;
        }
        features_.push_back(feature);
        for (const Library library : libraries) {
            if (supplier_of(library) == nullptr &&
                std::ranges::count(packages_, package_of(library)) == 0) {
                packages_.push_back(package_of(library));
            }
        }
    }
}

const bundle::Package& Delivery::package_of(Library library) const {
    return *bundle::package_of(order_.packages, library, cuda_);
}

Path Delivery::unpacked_folder() const { return folder_ / downloads_folder_name / "unpacked"; }

bool Delivery::is_out_of_reach(const LibrarySet& set) const {
    return folder_ != order_.root / "cuda" && set.folder.parent_path() != folder_;
}

bool Delivery::can_supply(const LibrarySet& set, Library library) const {
    const bool is_pinned = std::ranges::count(set.packages, package_of(library).sha256) != 0;
    const bool is_authors =
        set.packages.empty() &&
        (is_out_of_reach(set) || (set.has_manifest && !order_.is_on_demand(*set.feature)));
    return set.feature->ships(library) && has_needed_parts(set, library, order_.programs) &&
           (is_pinned || is_authors);
}

const LibrarySet* Delivery::supplier_of(Library library) const {
    // The libraries of one package must be of one release.
    if (std::ranges::count(packages_, package_of(library)) != 0) {
        return nullptr;
    }
    const auto found = std::ranges::find_if(
        whole_, [&](const LibrarySet& set) { return can_supply(set, library); });
    return found == whole_.end() ? nullptr : &*found;
}

SourceSet Delivery::assemble(const Feature& feature, const Downloads& downloads,
                             Events& events) const {
    LibrarySet set;
    set.feature = &feature;
    set.cuda = cuda_;
    set.folder = unpacked_folder();
    // Each file is unpacked when the catalog first names it.
    bundle::inspect_files(set, platform::host_os(), [&](const Part& part, const std::string& name) {
        if (!is_needed(part, order_.programs)) {
            return Path();
        }
        if (const LibrarySet* supplier = supplier_of(part.library)) {
            return supplier->folder / name;
        }
        Path path = set.folder / name;
        if (!platform::is_file(path) &&
            !unpack_library(downloads.path_of(package_of(part.library)), name, path, events) &&
            !part.is_optional && part.since_minor == 0) {
            throw Error(GPU_ERROR_LIBRARY_MISSING,
                        cat("The package ", package_of(part.library).name, " has no ", name))
                .with_remedy(GPU_REMEDY_CONTACT_AUTHOR);
        }
        return path;
    });
    if (set.problem) {
        throw Error(*set.problem).with_remedy(GPU_REMEDY_CONTACT_AUTHOR);
    }
    for (const Library library : record_of(feature.library).closure) {
        const Path licence = set.folder / licence_name(library);
        if (supplier_of(library) == nullptr && !platform::is_file(licence)) {
            unpack_licence(downloads.path_of(package_of(library)), licence, events);
        }
    }
    for (const bundle::Package& package : packages_for(order_.packages, feature, cuda_)) {
        set.packages.push_back(package.sha256);
    }
    set.version = set.version.value_or(package_of(feature.library).version);
    return {platform::host_os(), set};
}

void Delivery::stage(const Downloads& downloads, Update& update, Events& events) const {
    platform::remove_tree(unpacked_folder());
    check_io(platform::make_folders(unpacked_folder()), "make", unpacked_folder());
    Contents contents(folder_ / cat(cuda_));
    for (const Feature* feature : features_) {
        contents.add(assemble(*feature, downloads, events), {});
    }
    Changes changes = contents.changes();
    changes.disposable = unpacked_folder();
    update.stage_folder(cat(cuda_), changes);
}

void stage_removal(const Path& cuda_folder, uint32_t features, int kept, Update& update) {
    for (const Generation& generation : generations) {
        Contents contents(cuda_folder / cat(generation.cuda));
        for (const bundle::Manifest& manifest : contents.old_manifests()) {
            const Feature* feature = bundle::find_feature(manifest.feature);
            if (generation.cuda != kept && !manifest.packages.empty() && feature != nullptr &&
                (features & feature->bit) != 0) {
                contents.drop(manifest.feature);
            }
        }
        if (const Changes changes = contents.changes(); !changes.empty()) {
            update.stage_folder(cat(generation.cuda), changes);
        }
    }
}

}  // namespace gpuship::cli
