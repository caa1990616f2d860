#include "loader/mapped_sets.hpp"

#include <mutex>

#include "core/immortal.hpp"
#include "core/status.hpp"
#include "loader/host_modules.hpp"
#include "loader/options.hpp"
#include "platform/process.hpp"

namespace gpuship::loader {
namespace {

using bundle::LibrarySet;

struct Attempt {
    std::optional<LibrarySet> loaded;
    Problem problem;
};

struct Mapped {
    std::mutex mutex;
    std::map<int, LoadedLibraries> libraries;              // by generation
    std::map<std::pair<uint32_t, int>, Attempt> attempts;  // by feature and generation
};

LibrarySet load_current(const LibrarySet& picked, LoadedLibraries& libraries) {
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
    load_set(set, options().verify_hashes, libraries);
    platform::watch_for_exit();
    return set;
}

}  // namespace

const LibrarySet& load_once(const LibrarySet& picked) {
    auto& mapped = immortal<Mapped>();
    const std::lock_guard lock(mapped.mutex);
    Attempt& attempt = mapped.attempts[{picked.feature->bit, picked.cuda}];
    throw_if(attempt.problem);
    if (!attempt.loaded) {
        try {
            attempt.loaded = load_current(picked, mapped.libraries[picked.cuda]);
        } catch (const Error& error) {
            if (!is_transient(error.status)) {
                attempt.problem = error;
            }
            throw;
        }
    }
    return *attempt.loaded;
}

const LoadedLibrary* find_loaded(Link link) {
    auto& mapped = immortal<Mapped>();
    const std::lock_guard lock(mapped.mutex);
    const auto generation = mapped.libraries.find(link.cuda);
    return generation == mapped.libraries.end() || !generation->second.contains(link.library)
               ? nullptr
               : &generation->second.at(link.library);
}

const LoadedLibrary* loaded_at(const void* address) {
    auto& mapped = immortal<Mapped>();
    const std::lock_guard lock(mapped.mutex);
    for (const auto& [cuda, libraries] : mapped.libraries) {
        for (const auto& [which, library] : libraries) {
            if (&library == address) {
                return &library;
            }
        }
    }
    return nullptr;
}

std::vector<LibrarySet> loaded_sets() {
    auto& mapped = immortal<Mapped>();
    const std::lock_guard lock(mapped.mutex);
    std::vector<LibrarySet> sets;
    for (const auto& [key, attempt] : mapped.attempts) {
        if (attempt.loaded) {
            sets.push_back(*attempt.loaded);
        }
    }
    return sets;
}

}  // namespace gpuship::loader
