#include "bundle/library_set.hpp"

#include "bundle/image.hpp"

namespace gpuship::bundle {
namespace {

using platform::to_utf8;

const Part& cudnn_engines() { return part_named("cudnn_engines_precompiled"); }

// cuDNN's graph part carries its release as "cudnn_version_9_19_0_56_".
std::optional<Version> cudnn_stamp(const platform::File& file, const Image& image) {
    std::string stamp = find_number_after(file, image, "cudnn_version_").value_or("");
    std::ranges::replace(stamp, '_', '.');
    // A build number or nothing follows the fourth part.
    while (stamp.ends_with('.') || std::ranges::count(stamp, '.') > 3) {
        stamp.pop_back();
    }
    return Version::parse(stamp);
}

void inspect_file(SetFile& file, Os os) {
    if (!platform::is_file(file.path)) {
        throw missing_file(file.path);
    }
    const platform::File opened(file.path);
    file.size = opened.size();
    Image image = inspect_image(opened, os);
    file.version =
        file.part == &part_named("cudnn_graph") ? cudnn_stamp(opened, image) : image.version;
    file.imports = std::move(image.imports);
}

void check_cudnn_generation(const Path& engines, Os os, int cuda) {
    if (const int built_for = cudnn_cuda_major(engines, os); built_for != 0 && built_for != cuda) {
        throw Error(GPU_ERROR_LIBRARY_MISMATCH,
                    cat("The cuDNN in ", to_utf8(engines.parent_path()), " was built for CUDA ",
                        built_for, ", but it is needed for CUDA ", cuda))
            .with_versions(cat(built_for), cat(cuda))
            .with_file(to_utf8(engines));
    }
}

void check_against(const Manifest& manifest, LibrarySet& set) {
    for (const Manifest::File& listed : manifest.files) {
        const Path path = set.folder / listed.name;
        if (!platform::is_file(path)) {
            throw missing_file(path);
        }
        if (const uint64_t size = platform::File(path).size(); size != listed.size) {
            throw Error(GPU_ERROR_LIBRARY_DAMAGED,
                        cat(to_utf8(path), size < listed.size ? " is cut short" : " was changed",
                            ": it has ", size, " bytes, and ", listed.size, " were shipped"))
                .with_file(to_utf8(path));
        }
        for (SetFile& file : set.files) {
            if (is_file_named(listed.name, file.name)) {
                file.sha256 = listed.sha256;
            }
        }
    }
}

LibrarySet set_in(const Path& folder, const Feature& feature, int cuda, Os os) {
    LibrarySet set;
    set.feature = &feature;
    set.cuda = cuda;
    set.folder = folder;
    inspect_files(set, os, [&](const Part& part) { return folder / part.file_name(os, cuda); });
    return set;
}

// `folder_cuda` stands in for a manifest that cannot be read.
LibrarySet set_from_manifest(const Path& folder, const Feature& feature, int folder_cuda, Os os) {
    const Path path = folder / manifest_name(feature);
    Manifest manifest;
    manifest.cuda = folder_cuda;
    Problem problem = problem_of([&] { manifest = read_manifest(path); });
    if (!problem && (manifest.os != os || manifest.feature != feature.name)) {
        problem = Error(GPU_ERROR_LIBRARY_MISMATCH,
                        cat(to_utf8(path), " describes files for another ",
                            manifest.os != os ? "operating system" : "feature"))
                      .with_file(to_utf8(path));
    }
    LibrarySet set = set_in(folder, feature, manifest.cuda, os);
    set.has_manifest = true;
    if (!set.version) {
        set.version = manifest.version;
    }
    // A mismatch names both versions, which says more than a size that differs.
    const bool is_mixed = set.problem && set.problem->status == GPU_ERROR_LIBRARY_MISMATCH;
    if (!problem && !is_mixed) {
        problem = problem_of([&] { check_against(manifest, set); });
    }
    if (problem) {
        set.problem = std::move(problem);
    }
    return set;
}

// The generations that files in `folder` suggest for a feature that has no manifest.
std::vector<int> generations_present(const Path& folder, const Feature& feature, int folder_cuda,
                                     Os os) {
    const auto holds = [&](Library library, int cuda) {
        return std::ranges::any_of(parts(), [&](const Part& part) {
            return part.library == library && platform::is_file(folder / part.file_name(os, cuda));
        });
    };
    const bool has_cudnn = holds(Library::Cudnn, folder_cuda) ||
                           platform::is_file(folder / manifest_name(*find_feature("conv")));
    std::vector<int> found;
    for (const Generation& generation : generations) {
        // cuBLASLt is there for cuDNN if cuDNN is there, and else for a cuBLAS that has gone.
        const bool by_cublaslt =
            feature.library == (has_cudnn ? Library::Cudnn : Library::Cublas) &&
            holds(Library::CublasLt, generation.cuda);
        if (by_cublaslt ||
            (feature.library != Library::Cudnn && holds(feature.library, generation.cuda))) {
            found.push_back(generation.cuda);
        }
    }
    if (feature.library == Library::Cudnn && has_cudnn && found.size() != 1) {
        // cuDNN's names do not tell its generation, and no single cuBLASLt beside it does.
        const int built_for =
            cudnn_cuda_major(folder / cudnn_engines().file_name(os, folder_cuda), os);
        found = {find_generation(built_for) != nullptr ? built_for : folder_cuda};
    }
    return found;
}

}  // namespace

Error missing_file(const Path& path) {
    return Error(GPU_ERROR_LIBRARY_MISSING, cat(to_utf8(path), " is missing"))
        .with_remedy(GPU_REMEDY_REINSTALL_PROGRAM,
                     "Reinstall the program, or restore the file if a virus scanner has "
                     "quarantined it")
        .with_file(to_utf8(path));
}

int cudnn_cuda_major(const Path& engines, Os os) {
    // The engines name the cuBLASLt that they will open.
    std::optional<Version> number;
    problem_of([&] {
        const platform::File file(engines);
        const char* prefix = os == Os::Windows ? "cublasLt64_" : "libcublasLt.so.";
        number =
            Version::parse(find_number_after(file, inspect_image(file, os), prefix).value_or(""));
    });
    return number ? (*number)[0] : 0;
}

void check_one_release(const std::vector<SetFile>& files) {
    for (const SetFile& file : files) {
        const auto first = std::ranges::find_if(files, [&](const SetFile& other) {
            return other.version && family_of(other.part->library) == family_of(file.part->library);
        });
        if (file.version && file.version != first->version) {
            throw Error(
                GPU_ERROR_LIBRARY_MISMATCH,
                cat(to_utf8(file.path), " is version ", file.version->text(), " but ", first->name,
                    " is ", first->version->text(), "; they must be from one release"))
                .with_versions(file.version->text(), first->version->text())
                .with_file(to_utf8(file.path));
        }
    }
}

void inspect_files(LibrarySet& set, Os os, const Locator& locate) {
    set.files.clear();
    set.version.reset();
    set.problem.reset();
    for (const Part& part : parts()) {
        if ((part.needed_by & set.feature->bit) == 0) {
            continue;
        }
        SetFile file;
        file.part = &part;
        file.name = part.file_name(os, set.cuda);
        file.path = locate(part);
        const bool may_be_absent =
            part.role == Role::Extra || (part.since_minor != 0 && !set.version);
        if (may_be_absent ? !platform::is_file(file.path)
                          : part.since_minor != 0 && (*set.version)[1] < part.since_minor) {
            continue;
        }
        Problem problem = problem_of([&] { inspect_file(file, os); });
        if (!set.problem) {
            set.problem = std::move(problem);
        }
        if (!set.version && part.library == set.feature->library) {
            set.version = file.version;
        }
        set.files.push_back(std::move(file));
    }
    if (!set.problem) {
        set.problem = problem_of([&] {
            check_one_release(set.files);
            if (set.feature->library == Library::Cudnn) {
                check_cudnn_generation(locate(cudnn_engines()), os, set.cuda);
            }
        });
    }
}

std::vector<LibrarySet> find_sets(const Path& root, Os os) {
    std::vector<std::pair<Path, int>> folders;
    folders.reserve(generations.size() + 2);
    for (const Generation& generation : generations) {
        folders.emplace_back(root / "cuda" / cat(generation.cuda), generation.cuda);
    }
    // The oldest generation runs in the most places, so that a broken set's own fault gets told.
    folders.emplace_back(root / "cuda", generations.back().cuda);
    folders.emplace_back(root, generations.back().cuda);

    std::vector<LibrarySet> sets;
    for (const auto& [folder, folder_cuda] : folders) {
        for (const Feature& feature : features()) {
            if (platform::is_file(folder / manifest_name(feature))) {
                sets.push_back(set_from_manifest(folder, feature, folder_cuda, os));
                continue;
            }
            for (const int cuda : generations_present(folder, feature, folder_cuda, os)) {
                sets.push_back(set_in(folder, feature, cuda, os));
            }
        }
    }
    return sets;
}

void verify_hash(const SetFile& file) {
    if (!file.sha256.empty() && platform::sha256(platform::File(file.path)) != file.sha256) {
        throw Error(GPU_ERROR_LIBRARY_DAMAGED,
                    cat(to_utf8(file.path), " was changed: its SHA-256 is not the one shipped"))
            .with_file(to_utf8(file.path));
    }
}

}  // namespace gpuship::bundle
