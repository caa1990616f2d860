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

// `current` is what the folders hold now. The host may have loaded more since the choice was made,
// and files may have changed.
LibrarySet load_current(const LibrarySet& picked, std::span<const LibrarySet> current,
                        LoadedLibraries& libraries) {
    const auto same = std::ranges::find_if(
        current, [&](const LibrarySet& set) { return bundle::same_place(set, picked); });
    if (same == current.end()) {
        throw bundle::missing_file(picked.folder / picked.files.back().name);
    }
    LibrarySet set = with_host_modules(*same, platform::loaded_modules(), current);
    throw_if(set.problem);
    load_set(set, options(), libraries);
    platform::watch_for_exit();
    return set;
}

void attempt_once(Mapped& mapped, const LibrarySet& picked, std::span<const LibrarySet> current) {
    Attempt& attempt = mapped.attempts[{picked.feature->bit, picked.cuda}];
    throw_if(attempt.problem);
    if (!attempt.loaded) {
        try {
            attempt.loaded = load_current(picked, current, mapped.libraries[picked.cuda]);
        } catch (const Error& error) {
            if (!is_transient(error.status)) {
                attempt.problem = error;
            }
            throw;
        }
    }
}

}  // namespace

const LibrarySet& load_once(const LibrarySet& picked) {
    auto& mapped = immortal<Mapped>();
    const std::lock_guard lock(mapped.mutex);
    const Attempt& attempt = mapped.attempts[{picked.feature->bit, picked.cuda}];
    throw_if(attempt.problem);
    if (attempt.loaded) {
        return *attempt.loaded;
    }
    const std::vector<LibrarySet> current =
        bundle::find_sets(options().folder, platform::host_os());
    // Other libraries open the compilers by bare name, which finds the shipped ones only if they
    // are loaded. One that fails says so when it is asked for.
    for (const LibrarySet& set : current) {
        if (record_of(set.feature->library).is_compiler && set.cuda == picked.cuda &&
            !set.problem && !record_of(picked.feature->library).is_compiler &&
            (set.has_manifest || set.folder == picked.folder)) {
            problem_of([&] { attempt_once(mapped, set, current); });
        }
    }
    attempt_once(mapped, picked, current);
    return attempt.loaded.value();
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
