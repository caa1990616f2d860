#include "loader/libraries.hpp"

#include <bit>
#include <mutex>

#include "core/immortal.hpp"
#include "core/log.hpp"
#include "core/status.hpp"
#include "loader/host_modules.hpp"
#include "loader/load_set.hpp"
#include "loader/options.hpp"
#include "platform/process.hpp"
#include "probe/verdict.hpp"

namespace gpuship::loader {
namespace {

using bundle::Feature;
using bundle::LibrarySet;
using platform::Path;

struct FeatureState {
    std::optional<LibrarySet> loaded;
    Problem problem;  // one that asking again would not change
    bool used = false;
};

struct State {
    std::mutex mutex;
    std::optional<Selection> selection;  // set once, and then never changed
    LoadedLibraries libraries;
    std::vector<Path> strangers;
    std::map<uint32_t, FeatureState> features;
};

bundle::Target target_for(const probe::Facts& facts, const driver::DeviceFacts& device,
                          uint32_t required_features) {
    return {facts.machine.os,  facts.answer.cuda_version, facts.driver_version, device.name,
            device.capability, required_features,         options().pinned_cuda};
}

// The best card is open to computing, serves the most required features, and is the fastest.
Selection select(const probe::Facts& facts, const std::vector<LibrarySet>& shipped) {
    Selection best;
    const std::vector<Path> modules = platform::loaded_modules();
    for (const LibrarySet& set : shipped) {
        best.sets.push_back(with_host_modules(set, modules));
    }
    const uint32_t required = options().required_features != 0 ? options().required_features
                                                               : bundle::shipped_features(shipped);
    std::tuple<bool, int, int64_t> best_merit;
    for (const driver::DeviceFacts& device : facts.devices) {
        const bundle::Target target = target_for(facts, device, required);
        const bundle::Choice choice = bundle::choose(best.sets, target);
        const std::tuple merit(!device.prohibited, std::popcount(choice.features & required),
                               int64_t{device.multiprocessors} * device.clock_khz);
        if (!probe::device_verdict(facts, device) &&
            (best.device == nullptr || merit > best_merit)) {
            best.device = &device;
            best.target = target;
            best.choice = choice;
            best_merit = merit;
        }
    }
    return best;
}

// Call it with the lock held.
LibrarySet load_feature(State& state, const Selection& chosen, const Feature& feature) {
    const LibrarySet& picked =
        bundle::pick(chosen.sets, chosen.target, feature, chosen.choice.cuda, options().folder);
    // The host may have loaded more since the choice was made, and files may have changed.
    const std::vector<LibrarySet> current =
        bundle::find_sets(options().folder, platform::host_os());
    const auto same = std::ranges::find_if(
        current, [&](const LibrarySet& set) { return bundle::same_place(set, picked); });
    if (same == current.end()) {
        throw bundle::missing_file(picked.folder / picked.files.back().name);
    }
    LibrarySet set = with_host_modules(*same, platform::loaded_modules());
    throw_if(set.problem);
    load_set(set, options().verify_hashes, state.libraries);
    platform::watch_for_exit();
    return set;
}

}  // namespace

const Selection& selection() {
    const probe::Facts& facts = driver_facts();
    auto& state = immortal<State>();
    const std::lock_guard lock(state.mutex);
    if (!state.selection) {
        throw_if(probe::full_verdict(facts));
        state.selection = select(facts, bundle::find_sets(options().folder, platform::host_os()));
    }
    return *state.selection;
}

void require_feature(const Feature& feature, const driver::DeviceFacts& device) {
    const Selection& chosen = selection();
    auto& state = immortal<State>();
    const std::lock_guard lock(state.mutex);
    FeatureState& known = state.features[feature.bit];
    throw_if(known.problem);
    if (!known.loaded) {
        try {
            known.loaded = load_feature(state, chosen, feature);
        } catch (const Error& error) {
            if (!is_transient(error.status)) {
                known.problem = error;
            }
            throw;
        }
    }
    bundle::Target target;
    target.card_name = device.name;
    target.capability = device.capability;
    const LoadedLibrary& library = state.libraries.at(feature.library);
    throw_if(bundle::card_obstacle(feature.library, chosen.choice.cuda, library.version,
                                   library.cards, target));
}

std::vector<LibrarySet> loaded_sets() {
    auto& state = immortal<State>();
    const std::lock_guard lock(state.mutex);
    std::vector<LibrarySet> sets;
    for (const auto& [bit, known] : state.features) {
        if (known.loaded) {
            sets.push_back(*known.loaded);
        }
    }
    return sets;
}

OriginWatch::OriginWatch() : before_(platform::loaded_modules()) {}

std::vector<Path> OriginWatch::strangers() const {
    // In this order, a set that another thread is loading meanwhile counts as ours.
    const std::vector<Path> after = platform::loaded_modules();
    std::vector<Path> own;
    for (const LibrarySet& set : loaded_sets()) {
        for (const bundle::SetFile& file : set.files) {
            own.push_back(file.path);
        }
    }
    return loader::strangers(before_, after, own);
}

Error from_outside(const Path& stranger) {
    const std::string path = platform::to_utf8(stranger);
    return Error(GPU_ERROR_LIBRARY_CONFLICT,
                 cat(path, " was loaded from outside the program's folder"))
        .with_remedy(GPU_REMEDY_CHANGE_ENVIRONMENT,
                     "Take its folder off the library search path and start the program again")
        .with_file(path);
}

std::vector<Path> strangers_at_first_use() {
    auto& state = immortal<State>();
    const std::lock_guard lock(state.mutex);
    return state.strangers;
}

void use_feature(uint32_t feature_bit, const driver::DeviceFacts& device,
                 const std::function<void()>& make_plan) {
    require_feature(*bundle::find_feature(feature_bit), device);
    auto& state = immortal<State>();
    std::unique_lock lock(state.mutex);
    FeatureState& known = state.features.at(feature_bit);
    const bool used = known.used;
    lock.unlock();
    if (used) {
        make_plan();
        return;
    }

    const OriginWatch watch;
    make_plan();
    const std::vector<Path> strangers = watch.strangers();
    platform::watch_for_exit();
    lock.lock();
    for (const Path& path : strangers) {
        state.strangers.push_back(path);
        log(GPU_LOG_WARNING, from_outside(path).cause);
        const auto is_its_twin = [&](const bundle::SetFile& file) {
            return bundle::is_file_named(platform::to_utf8(path.filename()), file.name);
        };
        if (known.loaded && std::ranges::any_of(known.loaded->files, is_its_twin)) {
            known.problem = from_outside(path);
        }
    }
    known.used = true;
    throw_if(known.problem);
}

}  // namespace gpuship::loader
