// `gpuship installer`: lists an application's folder for an installer's script.
#include "cli/commands.hpp"
#include "cli/installer/payload.hpp"
#include "cli/inventory.hpp"
#include "cli/update.hpp"

namespace gpuship::cli {
namespace {

using FeaturesByFile = std::map<Path, uint32_t>;

FeaturesByFile features_by_file(const Inventory& inventory) {
    FeaturesByFile result;
    for (const Shelf& shelf : inventory.shelves) {
        for (const bundle::Manifest& manifest : shelf.manifests) {
            if (manifest.os != platform::Os::Windows) {
                throw Error(GPU_ERROR_LIBRARY_MISMATCH,
                            cat(platform::to_utf8(shelf.folder), " holds libraries for Linux"));
            }
            const bundle::Feature& feature = *bundle::find_feature(manifest.feature);
            result[shelf.folder / manifest_name(feature)] |= feature.bit;
            for (const bundle::Manifest::File& file : manifest.all_files()) {
                const Path path = shelf.find(file.name, manifest.os);
                if (!platform::is_file(path)) {
                    throw bundle::missing_file(path);
                }
                result[path] |= feature.bit;
            }
        }
    }
    return result;
}

void add_folder(Payload& payload, const Path& folder, const std::string& relative,
                const FeaturesByFile& features) {
    constexpr size_t max_path = 260;
    if (relative.size() > max_path) {
        throw Error(GPU_ERROR_UNSUPPORTED,
                    cat("Windows cannot have a folder named ", platform::to_utf8(folder)));
    }
    const std::vector<Path> entries = platform::list_folder(folder);
    check_windows_names(entries);
    for (const Path& entry : entries) {
        const std::string name = name_of(entry);
        if (relative.empty() && name != "cuda" && lowercase(name) == "cuda") {
            throw Error(GPU_ERROR_UNSUPPORTED, cat("Windows cannot tell ", platform::to_utf8(entry),
                                                   " from the bundle's folder, cuda"));
        }
        if (is_unfinished(name)) {
            continue;
        }
        if (platform::is_folder(entry)) {
            add_folder(payload, entry, relative.empty() ? name : cat(relative, "\\", name),
                       features);
            continue;
        }
        const auto found = features.find(entry);
        payload.files.push_back({relative, name, platform::File(entry).size(),
                                 found == features.end() ? 0 : found->second});
        payload.features |= payload.files.back().features;
    }
}

std::vector<Payload::Download> downloads_of(const Inventory& inventory, uint32_t shipped) {
    std::vector<Payload::Download> downloads;
    for (const bundle::Feature& feature : bundle::features()) {
        Payload::Download largest{&feature, 0, 0};
        for (const bundle::Program& program : inventory.programs) {
            for (const Generation& generation : generations) {
                Payload::Download one{&feature, 0, 0};
                for (const auto& package :
                     packages_for(program.on_demand.packages, feature, generation.cuda)) {
                    one.bytes += package.size;
                    one.unpacked_bytes += package.unpacked;
                }
                if (one.bytes > largest.bytes &&
                    std::ranges::count(program.on_demand.features, &feature) != 0) {
                    largest = one;
                }
            }
        }
        if (largest.bytes != 0 && (shipped & feature.bit) == 0) {
            downloads.push_back(largest);
        }
    }
    return downloads;
}

Payload read_payload(const Path& root) {
    const Inventory inventory = take_inventory(root);
    if (!inventory.unreadable.empty()) {
        throw Error(inventory.unreadable.front());
    }
    Payload payload;
    add_folder(payload, root, "", features_by_file(inventory));
    for (const Path& path : shared_libraries(inventory)) {
        const auto file = std::ranges::find(payload.files, name_of(path), &Payload::File::path);
        if (file == payload.files.end()) {
            throw bundle::missing_file(path);
        }
        file->is_shared_library = true;
    }
    for (const bundle::Program& program : inventory.programs) {
        for (const bundle::Library library : program.links) {
            payload.required_features |= bundle::feature_of(library).bit;
        }
    }
    payload.downloads = downloads_of(inventory, payload.features);
    return payload;
}

}  // namespace

uint64_t Payload::bytes() const {
    uint64_t total = 0;
    for (const File& file : files) {
        total += file.size;
    }
    return total;
}

const Payload::File& Payload::command() const {
    const auto found = std::ranges::find_if(files, [](const File& file) {
        return file.folder.empty() && lowercase(file.name) == "gpuship.exe";
    });
    if (found == files.end()) {
        throw std::runtime_error("the folder has no gpuship.exe, which the installer runs");
    }
    return *found;
}

std::string Payload::source_of(const File& file, char separator) const {
    std::string source = cat(root, "/", file.path());
    std::ranges::replace_if(
        source, [](char letter) { return letter == '/' || letter == '\\'; }, separator);
    return source;
}

Wording wording_of(const bundle::Feature& feature) {
    return {cat(feature.title, " (", library_name(feature.library), ")"),
            cat("NVIDIA's library for ", feature.purpose, " on the graphics card.")};
}

Wording wording_of(const Payload::Download& download) {
    const Wording shipped = wording_of(*download.feature);
    return {cat("Download ", library_name(download.feature->library), " (up to ",
                size_text(download.bytes), ")"),
            cat(shipped.description, " It is downloaded only if this computer can use it.")};
}

ExitCode list_for_installer(const InstallerOptions& options) {
    const Path folder = folder_argument(options.folder);
    Payload payload = read_payload(folder);
    const Path list =
        platform::resolve(std::filesystem::current_path(), platform::from_utf8(options.target));
    if (const Path resources = folder.parent_path() / "Resources";
        options.vst3 && platform::is_folder(resources)) {
        add_folder(payload, resources, "..\\Resources", {});
    }
    // Under Wine, such a path is that of the Linux tools which will read the list.
    payload.root = options.folder.starts_with('/') ? options.folder : platform::to_utf8(folder);
    if (options.format == "wix") {
        // wixl takes no absolute path, so these start at the list's own folder.
        payload.root = platform::to_utf8(folder.lexically_proximate(list.parent_path()));
    }
    if (payload.root != plain_text(payload.root)) {
        throw Error(GPU_ERROR_UNSUPPORTED, cat("an installer's script cannot name ", payload.root));
    }
    if (!options.licence.empty()) {
        write_text(list.parent_path() / "gpuship-license.rtf",
                   licence_page(platform::resolve(std::filesystem::current_path(),
                                                  platform::from_utf8(options.licence))));
    }
    // NVIDIA's DLLs shrink by a third at best.
    constexpr uint64_t near_two_gigabytes = 1'800'000'000;
    if (options.format != "inno" && payload.bytes() > near_two_gigabytes) {
        complain(yes, cat("warning: the files are ", size_text(payload.bytes()), ", and ",
                          options.format == "nsis" ? "NSIS" : "an MSI's cabinet",
                          " stops at 2 GB after compression; ship one CUDA generation, fewer "
                          "features, or use Inno Setup"));
    }
    write_text(platform::from_utf8(options.target), options.format == "nsis"  ? nsis_text(payload)
                                                    : options.format == "wix" ? wix_text(payload)
                                                                              : inno_text(payload));
    return yes;
}

}  // namespace gpuship::cli
