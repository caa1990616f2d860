#include "loader/load_set.hpp"

#include "core/log.hpp"
#include "loader/host_modules.hpp"
#include "shim/bindings.hpp"

namespace gpuship::loader {
namespace {

using bundle::Library;
using bundle::LibrarySet;
using bundle::SetFile;
using platform::LoadFailure;
using platform::to_utf8;

bool is_vc_runtime(const std::string& import) {
    const std::string name = lowercase(import);
    return name.starts_with("vcruntime") || name.starts_with("msvcp") ||
           name.starts_with("concrt") || name.starts_with("vcomp");
}

bool is_loaded(const std::string& name) {
    return std::ranges::any_of(platform::loaded_modules(), [&](const platform::Path& path) {
        return bundle::is_file_named(to_utf8(path.filename()), name);
    });
}

// A library's imports come only from its own folder and the system's, but applications ship the
// Visual C++ runtime beside themselves. If this fails, loading the library tells what is missing.
void load_shipped_runtime(const SetFile& file, const platform::Path& root) {
    for (const std::string& import : file.imports) {
        if (is_vc_runtime(import) && bundle::is_plain_name(import) && !is_loaded(import) &&
            platform::is_file(root / import)) {
            platform::load_module(root / import);
        }
    }
}

// The system names the file that was asked for, when what is absent is one of its imports.
Error name_absent_import(const SetFile& file, const LibrarySet& set) {
    for (const std::string& import : file.imports) {
        const bool is_ours = std::ranges::any_of(set.files, [&](const SetFile& other) {
            return bundle::is_file_named(import, other.name);
        });
        if (is_ours || is_loaded(import) ||
            platform::is_file(file.path.parent_path() / platform::from_utf8(import))) {
            continue;
        }
        if (bundle::is_toolkit_library(import)) {
            return bundle::missing_file(file.path.parent_path() / platform::from_utf8(import));
        }
        if (std::holds_alternative<LoadFailure>(platform::load_system_module(import))) {
            return Error(GPU_ERROR_LIBRARY_MISSING,
                         cat(import, " is missing, and ", to_utf8(file.path), " needs it"))
                .with_remedy(GPU_REMEDY_INSTALL_SYSTEM_LIBRARY,
                             is_vc_runtime(import)
                                 ? "Install Microsoft's Visual C++ Redistributable for x64"
                                 : "")
                .with_file(import);
        }
    }
    return platform::is_file(file.path)
               ? Error(GPU_ERROR_LIBRARY_MISSING,
                       cat("A file that ", to_utf8(file.path), " needs is missing"))
               : bundle::missing_file(file.path);
}

platform::Module map_file(const SetFile& file, const LibrarySet& set) {
    const platform::LoadResult result = platform::load_module(file.path);
    if (const auto* failure = std::get_if<LoadFailure>(&result)) {
        // dlopen has no code to give.
        throw explain_failure(*failure, file, set)
            .with_vendor(failure->code == 0 ? "" : failure->call, failure->code);
    }
    const auto& module = std::get<platform::Module>(result);
    if (const platform::Path location = module.location();
        !platform::same_file(location, file.path)) {
        SetFile other;
        other.path = location;
        throw conflict(other, cat("The system gave it in place of ", to_utf8(file.path)));
    }
    return module;
}

Error mismatch(const SetFile& file, const std::string& what, std::string found,
               std::string needed) {
    return Error(GPU_ERROR_LIBRARY_MISMATCH, cat(to_utf8(file.path), " ", what))
        .with_versions(std::move(found), std::move(needed))
        .with_file(to_utf8(file.path));
}

shim::Identity identify_by_record(const SetFile& file, const platform::Module& module, int cuda) {
    const bundle::LibraryRecord& record = record_of(file.part->library);
    switch (record.version_form) {
        case bundle::VersionForm::Pair: {
            // nvJitLink has had its function only since 12.3.
            const shim::Identity identity = shim::identify_by_pair(module, record.version_function);
            const Version least = Version::of(find_release(record.id, cuda)->major, 0, 0);
            return identity.missing.empty() ? identity : shim::Identity{{}, least};
        }
        case bundle::VersionForm::Struct:
            return shim::identify_by_struct(module, record.version_function);
        default:
            return shim::identify_by_property(module, record.version_function);
    }
}

shim::Identity identify_file(const SetFile& file, const platform::Module& module,
                             const LibrarySet& set) {
    try {
        const std::optional<shim::Identity> identity =
            shim::identify_library(static_cast<int32_t>(file.part->library), module);
        return identity ? *identity : identify_by_record(file, module, set.cuda);
    } catch (const Error& error) {
        if (error.status != GPU_ERROR_LIBRARY_MISMATCH || !set.version) {
            throw;
        }
        throw error
            .restated(error.status, cat(error.cause, ": some in ", to_utf8(file.path.parent_path()),
                                        " are ", set.version->text(), " and some are not"))
            .with_versions("", set.version->text());
    }
}

LoadedLibrary check_library(const SetFile& file, const platform::Module& module,
                            const LibrarySet& set, const LoadedLibraries& loaded) {
    const int cuda = set.cuda;
    const Library library = file.part->library;
    const shim::Identity identity = identify_file(file, module, set);
    if (!identity.missing.empty()) {
        const std::string version = file.version ? file.version->text() : "";
        throw mismatch(file,
                       cat(version.empty() ? "" : cat("is version ", version, " and "), "lacks ",
                           identity.missing.front(), ", so it is not the ", library_name(library),
                           " for CUDA ", cuda),
                       version, "");
    }
    const Version& version = identity.version;
    LoadedLibrary result{file, module,  {},
                         cuda, version, bundle::card_range(library, cuda, version)};
    const int built_for =
        identity.cuda != 0 ? identity.cuda : generation_of(library, cuda, version);
    if (built_for != cuda) {
        throw mismatch(file,
                       cat("is version ", version.text(), " for CUDA ", built_for,
                           ", but it is needed for CUDA ", cuda),
                       cat(built_for), cat(cuda));
    }
    for (const auto& [relative, other] : loaded) {
        if (family_of(relative) == family_of(library) && other.version != version) {
            throw mismatch(file,
                           cat("is version ", version.text(), " but its ", library_name(relative),
                               " is ", other.version.text(), "; they must be from one release"),
                           version.text(), other.version.text());
        }
    }
    if (identity.newest_capability != 0) {
        // For later cards it would compile at run time, with a compiler that is not shipped.
        result.cards.newest_family = identity.newest_capability / 10;
    }
    return result;
}

// See platform::alias_module. It must come before the first call into the library.
void alias_parts(const LibrarySet& set) {
    if (!record_of(set.feature->library).opens_files_by_full_name || !set.version) {
        return;
    }
    for (const SetFile& file : set.files) {
        if (file.part->library == set.feature->library && file.part->role != bundle::Role::Entry) {
            platform::alias_module(cat(file.name, ".", (*set.version)[1], ".", (*set.version)[2]),
                                   file.name);
        }
    }
}

}  // namespace

Error explain_failure(const LoadFailure& failure, const SetFile& file, const LibrarySet& set) {
    const std::string path = to_utf8(file.path);
    switch (failure.kind) {
        case LoadFailure::Kind::FileMissing:
            return name_absent_import(file, set);
        case LoadFailure::Kind::ExportMissing:
            return Error(GPU_ERROR_LIBRARY_MISMATCH,
                         cat(path, " and a library that it needs are from different releases: ",
                             failure.reason))
                .with_file(path);
        case LoadFailure::Kind::SystemMemory:
            return Error(GPU_ERROR_OUT_OF_HOST_MEMORY,
                         cat("The system's memory, not the graphics card's, is too full to load ",
                             path))
                .with_bytes(file.size, 0)
                .with_file(path);
        default:
            return Error(GPU_ERROR_LIBRARY_DAMAGED,
                         cat(path, " cannot be loaded: ", failure.reason))
                .with_file(path);
    }
}

void load_set(LibrarySet& set, const Options& options, LoadedLibraries& loaded) {
    const auto is_new = [&](const SetFile& file) { return !loaded.contains(file.part->library); };
    std::vector<std::pair<const SetFile*, platform::Module>> entries;
    std::map<Library, std::vector<platform::Module>> parts;
    for (const SetFile& file : set.files) {
        if (options.verify_hashes && is_new(file)) {
            bundle::verify_hash(file);
        }
    }
    for (const SetFile& file : set.files) {
        if (is_new(file)) {
            load_shipped_runtime(file, options.folder);
            const platform::Module module = map_file(file, set);
            if (!file.adopted) {
                platform::keep_compilers_out(module);
            }
            log(GPU_LOG_INFO, file.adopted ? "Adopted " : "Loaded ", to_utf8(file.path));
            if (file.part->role == bundle::Role::Entry) {
                entries.emplace_back(&file, module);
            } else {
                parts[file.part->library].push_back(module);
            }
        }
    }
    alias_parts(set);
    for (const auto& [file, module] : entries) {
        try {
            LoadedLibrary library = check_library(*file, module, set, loaded);
            library.parts = parts[file->part->library];
            loaded.emplace(file->part->library, std::move(library));
        } catch (const Error& error) {
            throw file->adopted ? conflict(*file, error.cause) : error;
        }
    }
    for (SetFile& file : set.files) {
        file.version = file.version.value_or(loaded.at(file.part->library).version);
    }
    set.version = set.version.value_or(loaded.at(set.feature->library).version);
}

void bind_table(const LoadedLibrary& library) {
    shim::bind_library(static_cast<int32_t>(library.file.part->library), library.module);
}

}  // namespace gpuship::loader
