#include "cli/inventory.hpp"

namespace gpuship::cli {
namespace {

// `cuda` is 0 for a folder that may hold any generation.
bundle::Manifest read_in_place(const Path& path, const bundle::Feature& feature, int cuda) {
    bundle::Manifest manifest = bundle::read_manifest(path);
    if (manifest.feature != feature.name || (cuda != 0 && manifest.cuda != cuda)) {
        throw Error(GPU_ERROR_LIBRARY_MISMATCH,
                    cat(platform::to_utf8(path), " describes \"", manifest.feature, "\" for CUDA ",
                        manifest.cuda, ", so it is in the wrong place"))
            .with_file(platform::to_utf8(path));
    }
    return manifest;
}

void add_shelf(Inventory& inventory, const Path& folder, int cuda) {
    Shelf shelf{folder, cuda != 0, platform::list_folder(folder), {}, false};
    for (const bundle::Feature& feature : bundle::features()) {
        const Path path = folder / manifest_name(feature);
        if (!platform::is_file(path)) {
            continue;
        }
        if (Problem problem = problem_of(
                [&] { shelf.manifests.push_back(read_in_place(path, feature, cuda)); })) {
            inventory.unreadable.push_back(*problem);
            shelf.has_unreadable_manifest = true;
        }
    }
    inventory.shelves.push_back(std::move(shelf));
}

}  // namespace

Path Shelf::find(const std::string& name, platform::Os os) const {
    const auto found = std::ranges::find_if(entries, [&](const Path& entry) {
        return os == platform::Os::Windows && lowercase(name_of(entry)) == lowercase(name);
    });
    return found == entries.end() ? folder / name : *found;
}

Inventory take_inventory(const Path& root) {
    Inventory inventory;
    inventory.root = root;
    for (const bundle::SearchFolder& place : bundle::search_folders(root)) {
        add_shelf(inventory, place.path, place.cuda);
    }
    for (const Path& path : bundle::find_records(root)) {
        if (Problem problem =
                problem_of([&] { inventory.programs.push_back(bundle::read_record(path)); })) {
            inventory.unreadable.push_back(*problem);
        }
    }
    return inventory;
}

std::set<Path> shared_libraries(const Inventory& inventory) {
    const Shelf& top = *std::ranges::find(inventory.shelves, inventory.root, &Shelf::folder);
    std::set<Path> paths;
    for (const bundle::Program& program : inventory.programs) {
        for (const std::string& name : program.libraries) {
            const bool is_dll = lowercase(name).ends_with(".dll");
            paths.insert(top.find(name, is_dll ? platform::Os::Windows : platform::Os::Linux));
        }
    }
    return paths;
}

std::string relative_text(const Path& path, const Path& root) {
    std::string text = platform::to_utf8(path).substr(platform::to_utf8(root).size());
    if (platform::host_os() == platform::Os::Windows) {
        std::ranges::replace(text, '\\', '/');
    }
    return text.substr(std::min(text.find_first_not_of('/'), text.size()));
}

}  // namespace gpuship::cli
