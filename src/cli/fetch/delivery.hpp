// Bringing an order's files into a cuda folder, from what is there already and from packages.
#pragma once

#include "cli/bundle/contents.hpp"
#include "cli/fetch/download.hpp"
#include "cli/fetch/order.hpp"

namespace gpuship::cli {

class Delivery {
public:
    // `folder` is the application's cuda folder or the user's, and the caller has it locked. This
    // reads the files that are there, to learn which are whole.
    Delivery(const Order& order, int cuda, Path folder);

    // Whether there is anything to do.
    [[nodiscard]] bool is_complete() const { return features_.empty(); }
    // Those that must be downloaded.
    [[nodiscard]] const std::vector<bundle::Package>& packages() const { return packages_; }

    // Unpacks the complete downloads, checks the sets as the loader will, and stages them.
    void stage(const Downloads& downloads, Update& update, Events& events) const;

private:
    [[nodiscard]] const bundle::Package& package_of(bundle::Library library) const;
    // Whether it is in the application's read-only folder, which the loader prefers to the user's.
    [[nodiscard]] bool is_out_of_reach(const bundle::LibrarySet& set) const;
    [[nodiscard]] bool can_supply(const bundle::LibrarySet& set, bundle::Library library) const;
    // A set that has the library as it is wanted, or null.
    [[nodiscard]] const bundle::LibrarySet* supplier_of(bundle::Library library) const;
    [[nodiscard]] SourceSet assemble(const bundle::Feature& feature, const Downloads& downloads,
                                     Events& events) const;
    [[nodiscard]] Path unpacked_folder() const;

    const Order& order_;
    int cuda_;
    Path folder_;
    std::vector<bundle::LibrarySet> whole_;
    std::vector<const bundle::Feature*> features_;
    std::vector<bundle::Package> packages_;
};

// Stages the removal of the sets among `features` that were fetched, for every generation but
// `kept`.
void stage_removal(const Path& cuda_folder, uint32_t features, int kept, Update& update);

}  // namespace gpuship::cli
