// The process's choice of card and of libraries, and what has been loaded of them.
#pragma once

#include "bundle/choose.hpp"
#include "loader/driver_start.hpp"
#include "loader/mapped_sets.hpp"

namespace gpuship::loader {

// From the files and the host's modules at one moment. It is made again only when a feature has
// been fetched, for the same card and generation.
struct Selection {
    std::vector<bundle::LibrarySet> sets;
    const driver::DeviceFacts* device = nullptr;  // the default card
    bundle::Target target;                        // for that card
    bundle::Choice choice;
};

// Throws the driver's or the card's verdict. The object stays as it is, where it is.
const Selection& selection();

// The same, after looking whether a feature that awaits fetching has arrived.
const Selection& latest_selection();

// The default card, or the one that it would be for `cuda`. It fixes no choice, and pins nothing.
bundle::Target default_target(int cuda);

// The application uses this generation, so a choice that is still to be made takes it too.
void prefer_generation(int cuda);

// Loads `feature` unless it is loaded, and throws unless it can run on `device`.
void require_feature(const bundle::Feature& feature, const driver::DeviceFacts& device);

// NVIDIA's libraries open further files by bare name when first used. This notices any that came
// from outside the loaded sets while it lived.
class OriginWatch {
public:
    OriginWatch();
    [[nodiscard]] std::vector<platform::Path> strangers() const;

private:
    std::vector<platform::Path> before_;
};

// The error that a stranger makes.
Error from_outside(const platform::Path& stranger);

// Those that use_feature() has noticed.
std::vector<platform::Path> strangers_at_first_use();

// Runs `make_plan` once `feature` is loaded. The first time, it also confirms that doing so mixed
// in no other copy of the feature's files.
void use_feature(uint32_t feature_bit, const driver::DeviceFacts& device,
                 const std::function<void()>& make_plan);

}  // namespace gpuship::loader
