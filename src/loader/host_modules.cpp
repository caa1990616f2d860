#include "loader/host_modules.hpp"

#include <map>

namespace gpuship::loader {
namespace {

using bundle::Library;
using bundle::LibrarySet;
using bundle::Part;
using bundle::SetFile;
using platform::Path;
using platform::to_utf8;

const Path* find_loaded(const std::vector<Path>& loaded, const std::string& name) {
    const auto found = std::ranges::find_if(loaded, [&](const Path& path) {
        return bundle::is_file_named(to_utf8(path.filename()), name);
    });
    return found == loaded.end() ? nullptr : &*found;
}

// Linux files often carry their version in their name alone.
std::string version_text(const SetFile& file) {
    if (file.version) {
        return file.version->text();
    }
    std::error_code code;
    const Path real = std::filesystem::canonical(file.path, code);
    const std::string name = to_utf8((code ? file.path : real).filename());
    const size_t at = name.find(".so.");
    return at == std::string::npos ? "" : name.substr(at + 4);
}

// The libraries take NVIDIA's compilers from wherever they find them. Any that are shipped were
// loaded first, so these have no copy to conflict with.
bool is_compiler(const std::string& file_name) {
    const std::string name = lowercase(file_name);
    return std::ranges::any_of(nvidia_compilers, [&](const char* stem) {
        return name.find(lowercase(stem)) != std::string::npos;
    });
}

// Sets in the application's folder and in the user's may each have the file, as they do cuBLASLt.
bool is_own_copy(const Path& loaded, const LibrarySet& set, const Part& part,
                 std::span<const LibrarySet> all_sets) {
    const auto own = std::ranges::find(set.files, &part, &SetFile::part);
    return own != set.files.end() && !own->sha256.empty() &&
           std::ranges::any_of(all_sets, [&](const LibrarySet& other) {
               return std::ranges::any_of(other.files, [&](const SetFile& file) {
                   return file.sha256 == own->sha256 && platform::same_file(file.path, loaded);
               });
           });
}

}  // namespace

Error conflict(const SetFile& host_file, const std::string& reason) {
    const std::string version = version_text(host_file);
    return Error(GPU_ERROR_LIBRARY_CONFLICT,
                 cat("Another part of the program has already loaded ", to_utf8(host_file.path),
                     version.empty() ? "" : cat(", version ", version),
                     ", which cannot be used here. ", reason))
        .with_versions(version, "")
        .with_file(to_utf8(host_file.path));
}

LibrarySet with_host_modules(const LibrarySet& set, const std::vector<Path>& loaded,
                             std::span<const LibrarySet> all_sets) {
    const platform::Os os = platform::host_os();
    const auto name_of = [&](const Part& part) { return part.file_name(os, set.cuda); };
    std::map<Library, Path> host_files;  // the first of each family
    for (const Part& part : bundle::parts()) {
        const Path* path = find_loaded(loaded, name_of(part));
        if (set.feature->ships(part.library) && path != nullptr &&
            !platform::same_file(*path, set.folder / name_of(part)) &&
            !is_own_copy(*path, set, part, all_sets)) {
            host_files.emplace(family_of(part.library), *path);
        }
    }
    if (set.problem || host_files.empty()) {
        return set;
    }

    const auto folder_of = [&](const Part& part) {
        const auto host = host_files.find(family_of(part.library));
        return host == host_files.end() ? set.folder : host->second.parent_path();
    };
    LibrarySet result = set;
    bundle::inspect_files(result, os, [&](const Part& part, const std::string& name) {
        const Path* path = find_loaded(loaded, name);
        return path != nullptr ? *path : folder_of(part) / name;
    });
    const SetFile* blamed = nullptr;
    for (SetFile& file : result.files) {
        const auto host = host_files.find(family_of(file.part->library));
        file.adopted = host != host_files.end();
        if (!file.adopted) {
            const auto own = std::ranges::find(set.files, file.part, &SetFile::part);
            file.sha256 = own == set.files.end() ? "" : own->sha256;
            continue;
        }
        // The feature's own library comes last, and is the likelier cause.
        blamed = file.path == host->second || blamed == nullptr ? &file : blamed;
        if (!result.problem &&
            !platform::same_file(file.path, folder_of(*file.part) / file.path.filename())) {
            result.problem = Error(GPU_ERROR_LIBRARY_CONFLICT, cat("Its part ", to_utf8(file.path),
                                                                   " came from another folder"));
        }
    }
    if (blamed != nullptr && result.problem) {
        result.problem = conflict(*blamed, result.problem->cause);
    }
    return result;
}

std::vector<Path> strangers(const std::vector<Path>& before, const std::vector<Path>& after,
                            const std::vector<Path>& own) {
    std::vector<Path> found;
    for (const Path& path : after) {
        const auto is_beside = [&](const Path& other) {
            return platform::same_file(path.parent_path(), other.parent_path());
        };
        const std::string name = to_utf8(path.filename());
        if (bundle::is_toolkit_library(name) && !is_compiler(name) &&
            std::ranges::count(before, path) == 0 && std::ranges::none_of(own, is_beside)) {
            found.push_back(path);
        }
    }
    return found;
}

}  // namespace gpuship::loader
