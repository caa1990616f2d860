#include "loader/direct_use.hpp"

#include <atomic>
#include <mutex>

#include "bundle/on_demand.hpp"
#include "core/immortal.hpp"
#include "loader/host_modules.hpp"
#include "loader/libraries.hpp"
#include "loader/options.hpp"
#include "platform/process.hpp"
#include "shim/bindings.hpp"

namespace gpuship::loader {
namespace {

using bundle::LibrarySet;
using platform::to_utf8;

// Threads that race a first call would each inspect every file. It comes before the other locks.
struct FirstCalls {
    std::mutex mutex;
    std::optional<LoadedLibrary> driver;  // whose file is no part of the catalog's
};

constinit std::atomic<const LoadedLibrary*> driver_address = nullptr;

// Nothing if the library is loaded already.
std::optional<LibrarySet> find_files(Link link) {
    check_enabled();
    if (find_loaded(link) != nullptr) {
        return std::nullopt;
    }
    std::vector<LibrarySet> sets = bundle::find_sets(options().folder, platform::host_os());
    const std::vector<platform::Path> modules = platform::loaded_modules();
    for (LibrarySet& set : sets) {
        set = with_host_modules(set, modules, sets);
    }
    return bundle::pick_library(sets, link.library, link.cuda, platform::host_os(),
                                options().folder);
}

const LoadedLibrary& load(Link link, const std::optional<LibrarySet>& files) {
    if (files) {
        load_once(*files);
    }
    return *find_loaded(link);
}

}  // namespace

const LoadedLibrary& load_files(Link link) {
    const std::lock_guard lock(immortal<FirstCalls>().mutex);
    std::optional<LibrarySet> files;
    if (const Problem problem = problem_of([&] { files = find_files(link); })) {
        // Such a call works with no card, so its download must not need one.
        throw bundle::with_generation(*problem, link.cuda);
    }
    return load(link, files);
}

const LoadedLibrary& load_for_card(Link link) {
    const std::lock_guard lock(immortal<FirstCalls>().mutex);
    if (link.cuda == 0) {
        const Selection& chosen = latest_selection();
        link.cuda = bundle::pick(chosen.sets, chosen.target, bundle::feature_of(link.library),
                                 chosen.choice.cuda, options().folder)
                        .cuda;
    }
    std::optional<LibrarySet> files;
    if (const Problem problem = problem_of([&] { files = find_files(link); })) {
        // A download is the remedy only on a machine that could use it.
        if (problem->remedy == GPU_REMEDY_FETCH) {
            const bundle::Target target = default_target(link.cuda);
            throw_if(bundle::card_obstacle(link.library, link.cuda, {},
                                           card_range(link.library, link.cuda, {}), target));
            throw_if(bundle::driver_obstacle(link.library, link.cuda, target));
        }
        throw_if(problem);
    }
    const bundle::Target target = default_target(link.cuda);
    if (files) {
        throw_if(bundle::obstacle(*files, target));
    }
    const LoadedLibrary& library = load(link, files);
    throw_if(
        bundle::card_obstacle(link.library, link.cuda, library.version, library.cards, target));
    throw_if(bundle::driver_obstacle(link.library, link.cuda, target));
    prefer_generation(link.cuda);
    return library;
}

const LoadedLibrary& load_driver(bool will_start) {
    auto& state = immortal<FirstCalls>();
    const std::lock_guard lock(state.mutex);
    check_enabled();
    if (will_start) {
        driver_facts();
    }
    if (!state.driver) {
        const platform::LoadResult result =
            platform::load_system_module(platform::driver_library_name());
        if (const auto* failure = std::get_if<platform::LoadFailure>(&result)) {
            working_driver();  // which can say more
            throw Error(GPU_ERROR_NO_DRIVER,
                        cat("The NVIDIA driver cannot be loaded: ", failure->reason));
        }
        const auto& module = std::get<platform::Module>(result);
        const int cuda = shim::driver_cuda_version(module);
        bundle::SetFile file;
        file.path = module.location();
        state.driver = {
            file, module, {}, cuda / 1000, Version::of(cuda / 1000, cuda % 1000 / 10, 0), {}};
        driver_address = &*state.driver;
    }
    return *state.driver;
}

const LoadedLibrary* library_at(const void* address) {
    const LoadedLibrary* driver = driver_address;
    return address == driver ? driver : loaded_at(address);
}

void require_links() {
    for (const Link link : links_of(driver_facts().programs)) {
        load_for_card(link);
    }
}

void* find_export(const LoadedLibrary& library, const char* name) {
    const std::string path = to_utf8(library.file.path);
    const std::string_view shown = std::string_view(name).substr(0, 200);
    void* const address = library.module.symbol(name);
    if (library.file.part == nullptr) {
        if (address == nullptr) {
            throw Error(GPU_ERROR_DRIVER_TOO_OLD,
                        cat("The NVIDIA driver is for CUDA ", library.version[0], ".",
                            library.version[1], " and has no function ", shown))
                .with_file(path);
        }
        return address;
    }
    for (const platform::Module& part : library.parts) {
        if (void* const in_part = part.symbol(name)) {
            return address != nullptr ? address : in_part;
        }
    }
    // An entry may only pass each call on to a part, and abort if it cannot find that.
    const bundle::Role role = address != nullptr ? bundle::Role::Extra : bundle::Role::Called;
    std::vector<std::string> absent;
    for (const bundle::Part& part : bundle::parts()) {
        const std::string file = part.file_name(platform::host_os(), library.cuda);
        if (part.library == library.file.part->library && part.role == role &&
            !platform::is_file(library.file.path.parent_path() / file)) {
            absent.push_back(file);
        }
    }
    if (!absent.empty() && address != nullptr) {
        Error error = bundle::missing_file(library.file.path.parent_path() / absent.front());
        error.cause += cat(", and ", shown, " needs it");
        throw Error(error);
    }
    if (!absent.empty()) {
        throw Error(
            GPU_ERROR_LIBRARY_MISSING,
            cat(library_name(library.file.part->library), " ", library.version.text(), " in ",
                to_utf8(library.file.path.parent_path()), " has no function ", shown,
                ". Either this release lacks it, or it is in a part that was not shipped"))
            .with_remedy(GPU_REMEDY_CONTACT_AUTHOR);
    }
    if (address == nullptr) {
        throw Error(GPU_ERROR_LIBRARY_MISMATCH, cat(path, " is version ", library.version.text(),
                                                    " and has no function ", shown))
            .with_remedy(GPU_REMEDY_UPDATE_PROGRAM)
            .with_versions(library.version.text(), "")
            .with_file(path);
    }
    return address;
}

}  // namespace gpuship::loader
