#include "cli/sources.hpp"

#include <iterator>

namespace gpuship::cli {
namespace {

namespace fs = std::filesystem;
using bundle::Feature;
using bundle::Library;
using bundle::LibrarySet;
using bundle::Part;
using platform::Os;
using platform::Path;

// NVIDIA's libraries in one folder.
struct Folder {
    Path path;
    std::vector<Path> files;

    // The plain name if it is there, else a fuller one, else where it should have been.
    [[nodiscard]] Path find(const std::string& name) const {
        const auto found = std::ranges::find_if(files, [&](const Path& file) {
            return bundle::is_file_named(platform::to_utf8(file.filename()), name);
        });
        return found == files.end() ? path / name : *found;
    }
};

// Deep enough for site-packages/nvidia/cu13/bin/x86_64, and an end to loops of links.
constexpr int max_depth = 6;

void search(const Path& path, int depth, std::vector<Folder>& folders) {
    std::vector<Path> entries;
    std::error_code code;
    for (fs::directory_iterator entry(path, code), end; !code && entry != end;
         entry.increment(code)) {
        entries.push_back(entry->path());
    }
    std::ranges::sort(entries);
    Folder folder{path, {}};
    std::ranges::copy_if(entries, std::back_inserter(folder.files), [](const Path& entry) {
        return bundle::is_toolkit_library(platform::to_utf8(entry.filename())) &&
               platform::is_file(entry);
    });
    if (!folder.files.empty()) {
        folders.push_back(std::move(folder));
    }
    for (const Path& entry : entries) {
        // The toolkit's stubs have the right names and no code.
        if (depth < max_depth && entry.filename() != "stubs" && platform::is_folder(entry)) {
            search(entry, depth + 1, folders);
        }
    }
}

class Finder {
public:
    Finder(const std::vector<Folder>& folders, Os os, int cuda)
        : folders_(folders), os_(os), cuda_(cuda) {}

    // Nothing if no folder has any file of the feature's own library.
    [[nodiscard]] std::optional<LibrarySet> set_for(const Feature& feature) const {
        const Folder* home = folder_of(feature.library);
        if (home == nullptr) {
            return std::nullopt;
        }
        LibrarySet set;
        set.feature = &feature;
        set.cuda = cuda_;
        set.folder = home->path;
        bundle::inspect_files(set, os_, [&](const Part& part) {
            const Folder* folder = folder_of(part.library);
            return (folder != nullptr ? folder : home)->find(part.file_name(os_, cuda_));
        });
        return set;
    }

private:
    [[nodiscard]] bool holds(const Folder& folder, Library library) const {
        if (library == Library::Cudnn) {
            const Path engines =
                folder.find(bundle::part_named("cudnn_engines_precompiled").file_name(os_, cuda_));
            if (const int built_for = bundle::cudnn_cuda_major(engines, os_);
                built_for != 0 && built_for != cuda_) {
                return false;
            }
        }
        return std::ranges::any_of(bundle::parts(), [&](const Part& part) {
            return part.library == library &&
                   platform::is_file(folder.find(part.file_name(os_, cuda_)));
        });
    }

    // A family comes from one folder, so cuBLASLt is taken from beside cuBLAS if that is anywhere.
    [[nodiscard]] const Folder* folder_of(Library library) const {
        for (const Library wanted : {family_of(library), library}) {
            const auto found = std::ranges::find_if(
                folders_, [&](const Folder& folder) { return holds(folder, wanted); });
            if (found != folders_.end()) {
                return &*found;
            }
        }
        return nullptr;
    }

    const std::vector<Folder>& folders_;
    Os os_;
    int cuda_;
};

// What one system and generation lacks, or why its files will not do.
struct Attempt {
    std::vector<SourceSet> sets;
    std::vector<std::string> absent;
};

Attempt attempt(const std::vector<Folder>& folders, const std::vector<const Feature*>& features,
                Os os, int cuda) {
    Attempt result;
    for (const Feature* feature : features) {
        if (std::optional<LibrarySet> set = Finder(folders, os, cuda).set_for(*feature)) {
            result.sets.push_back({os, *std::move(set)});
        } else {
            result.absent.push_back(
                cat(library_name(feature->library), " (for \"", feature->name, "\")"));
        }
    }
    return result;
}

}  // namespace

std::vector<SourceSet> find_source_sets(const std::vector<Path>& roots,
                                        const std::vector<const Feature*>& features) {
    std::vector<Folder> folders;
    for (const Path& root : roots) {
        search(root, 0, folders);
    }
    std::vector<SourceSet> whole;
    Attempt nearest = attempt({}, features, platform::host_os(), generations.front().cuda);
    for (const Os os : {Os::Windows, Os::Linux}) {
        for (const Generation& generation : generations) {
            Attempt result = attempt(folders, features, os, generation.cuda);
            if (result.absent.empty()) {
                std::ranges::copy(result.sets, std::back_inserter(whole));
            } else if (result.absent.size() < nearest.absent.size()) {
                nearest = std::move(result);
            }
        }
    }
    for (const SourceSet& source : whole) {
        throw_if(source.set.problem);
        if (source.os != whole.front().os) {
            refuse("--from holds both Windows and Linux libraries; name the folders of one system");
        }
    }
    if (whole.empty()) {
        const std::string generation =
            nearest.sets.empty() ? "" : cat(" for CUDA ", nearest.sets.front().set.cuda);
        throw Error(GPU_ERROR_LIBRARY_MISSING, cat("the --from folders have no ",
                                                   join(nearest.absent, " and no "), generation));
    }
    return whole;
}

}  // namespace gpuship::cli
