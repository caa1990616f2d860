// `gpuship audit`: which imports of an application's programs and libraries a clean machine lacks.
#include <deque>

#include "bundle/image.hpp"
#include "cli/commands.hpp"
#include "cli/imports.hpp"
#include "cli/inventory.hpp"
#include "cli/update.hpp"
#include "core/json.hpp"
#include "platform/console.hpp"

namespace gpuship::cli {
namespace {

using bundle::Binary;

// A program or a library, and where it runs from.
struct Module {
    Path path;
    Path folder;
    Binary binary;
    bool is_plugin = false;
};

// Hosts load these with a plain LoadLibrary or dlopen.
bool has_plugin_ending(const Path& path) {
    constexpr std::array endings = {".vst3", ".vst", ".clap", ".aaxplugin", ".ofx", ".aex", ".8bf"};
    return std::ranges::count(endings, lowercase(platform::to_utf8(path.extension()))) != 0;
}

bool is_inside(const Path& path, const Path& folder) {
    return platform::to_utf8(path).starts_with(platform::to_utf8(folder / ""));
}

std::string text_of(const Json& finding) {
    return cat(finding["file"].get<std::string>(), " ", finding["message"].get<std::string>(), " ",
               finding["cure"].get<std::string>(), "\n");
}

class Auditor {
public:
    explicit Auditor(const AuditOptions& options)
        : root_(folder_argument(options.folder)), accepts_debug_(options.debug) {
        for (const std::string& folder : options.runtime_folders) {
            runtime_folders_.push_back(folder_argument(folder));
        }
        for (const Path& library : shared_libraries(take_inventory(root_))) {
            gpuship_names_.insert(lowercase(name_of(library)));
        }
        for (const std::string& file : options.plugins) {
            add_named(file, true);
        }
        for (const std::string& file : options.files) {
            add_named(file, false);
        }
        if (options.files.empty() && options.plugins.empty()) {
            add_folder(root_);
        }
        // A library that is found beside one of them joins the list.
        for (size_t index = 0; index < modules_.size(); ++index) {
            const Module& module = modules_[index];
            for (const std::string& name : module.binary.imports) {
                check_import(module, name, false);
            }
            for (const std::string& name : module.binary.delayed_imports) {
                check_import(module, name, true);
            }
        }
    }

    [[nodiscard]] bool ok() const { return findings_.empty(); }

    [[nodiscard]] Json json() const {
        return {{"ok", ok()},
                {"folder", plain_text(platform::to_utf8(root_))},
                {"files", modules_.size()},
                {"findings", findings_},
                {"unknown", unknown_},
                {"copied", copied_}};
    }

    [[nodiscard]] std::string text() const {
        std::string result;
        for (const Json& finding : findings_) {
            result += text_of(finding);
        }
        for (const Json& note : unknown_) {
            result += "note: " + text_of(note);
        }
        return result + cat(modules_.size(), modules_.size() == 1 ? " file was" : " files were",
                            " read. ",
                            ok() ? "A clean machine lacks nothing that gpuship knows of.\n"
                                 : "On a clean machine, the files above will fail.\n");
    }

private:
    [[nodiscard]] std::string label(const Path& path) const {
        return plain_text(is_inside(path, root_) ? relative_text(path, root_)
                                                 : platform::to_utf8(path));
    }

    void add_file(const Path& path, const Path& folder, bool is_plugin) {
        if (!seen_.insert(platform::real_path(path)).second) {
            return;
        }
        std::optional<Binary> binary;
        if (const Problem problem =
                problem_of([&] { binary = bundle::inspect_binary(platform::File(path)); })) {
            const std::string cause =
                replace_all(problem->cause, platform::to_utf8(path) + " ", "");
            findings_.push_back({{"file", label(path)},
                                 {"import", nullptr},
                                 {"kind", "damaged"},
                                 {"delayed", false},
                                 {"message", plain_text(cause) + "."},
                                 {"cure", "Build or copy it again."}});
        } else if (binary) {
            // The command is no application's program.
            if (binary->is_program && lowercase(name_of(path)) != "gpuship.exe") {
                program_folders_.insert(folder);
            }
            modules_.push_back({path, folder, *binary, is_plugin || has_plugin_ending(path)});
        }
    }

    void add_named(const std::string& argument, bool is_plugin) {
        const Path path =
            platform::resolve(std::filesystem::current_path(), platform::from_utf8(argument));
        if (platform::is_folder(path) && !is_plugin) {
            return add_folder(path);
        }
        if (!platform::is_file(path)) {
            refuse(argument, " is not a file");
        }
        add_file(path, root_, is_plugin);
        named_.push_back(path);
    }

    void add_folder(const Path& folder) {
        if (!seen_.insert(platform::real_path(folder)).second) {
            return;
        }
        const std::vector<Path>& entries = entries_of(folder);
        for (const Path& entry : entries) {
            if (platform::is_file(entry)) {
                add_file(entry, folder, false);
            }
        }
        for (const Path& entry : entries) {
            if (platform::is_folder(entry) && !is_unfinished(name_of(entry))) {
                add_folder(entry);
            }
        }
    }

    const std::vector<Path>& entries_of(const Path& folder) {
        const auto [place, is_new] = entries_.try_emplace(folder);
        if (is_new) {
            place->second = platform::list_folder(folder);
        }
        return place->second;
    }

    // gpuship loads these itself, with what they need, once it has found the driver.
    static bool is_bundled(const Module& module) {
        return module.folder.filename() == "cuda" ||
               module.folder.parent_path().filename() == "cuda";
    }

    // A Python wheel has its libraries in NAME.libs, where they and the package NAME find them.
    [[nodiscard]] std::vector<Path> wheel_folders(const Module& module) const {
        const Path top = platform::real_path(root_);
        std::vector<Path> folders;
        for (Path above = platform::real_path(module.path).parent_path(); is_inside(above, top);
             above = above.parent_path()) {
            if (const Path libraries = Path(above).replace_extension(".libs");
                platform::is_folder(libraries)) {
                folders.push_back(libraries);
            }
        }
        return folders;
    }

    // Where the system will look for the module's imports, of the places that ship.
    [[nodiscard]] std::vector<Path> search_folders(const Module& module) const {
        if (is_bundled(module)) {
            return {module.folder};
        }
        std::vector<Path> folders = module.is_plugin ? std::vector<Path>() : wheel_folders(module);
        if (module.binary.os == platform::Os::Linux) {
            const std::string list =
                replace_all(module.binary.search_path, "${ORIGIN}", "$ORIGIN") + ":";
            for (size_t first = 0; first < list.size(); first = list.find(':', first) + 1) {
                const std::string entry = list.substr(first, list.find(':', first) - first);
                if (entry == "$ORIGIN" || entry.starts_with("$ORIGIN/")) {
                    folders.push_back(module.folder / platform::from_utf8("." + entry.substr(7)));
                }
            }
        } else if (!module.is_plugin) {
            folders.push_back(module.folder);
            // Those of the programs that may load it
            for (const Path& folder : program_folders_) {
                if (!module.binary.is_program && is_inside(module.path, folder)) {
                    folders.push_back(folder);
                }
            }
        }
        return folders;
    }

    // The file of that name among `files`, if the module could load it.
    static std::optional<Path> find_in(const std::vector<Path>& files, const std::string& name,
                                       const Binary& importer) {
        for (const Path& file : files) {
            std::optional<Binary> found;
            if (importer.os == platform::Os::Windows ? lowercase(name_of(file)) == lowercase(name)
                                                     : name_of(file) == name) {
                problem_of([&] { found = bundle::inspect_binary(platform::File(file)); });
            }
            if (found && found->os == importer.os && found->machine == importer.machine) {
                return file;
            }
        }
        return std::nullopt;
    }

    // An older copy is replaced, since a runtime must be as new as the compiler.
    void copy_runtime(const Module& module, const std::string& name, const Path& folder) {
        for (const Path& source_folder : runtime_folders_) {
            const std::optional<Path> source =
                find_in(entries_of(source_folder), name, module.binary);
            if (!source) {
                continue;
            }
            const Path target = find_in(entries_of(folder), name, module.binary)
                                    .value_or(folder / source->filename());
            if (!platform::is_file(target) || hash_file(target) != hash_file(*source)) {
                duplicate_file(*source, target);
                entries_.erase(folder);
            }
            if (std::ranges::count(copied_, Json(label(target))) == 0) {
                copied_.push_back(label(target));
            }
            return;
        }
    }

    bool is_shipped(const Module& module, const std::string& name, ImportKind kind) {
        std::vector<Path> folders = search_folders(module);
        const bool is_runtime = kind == ImportKind::VcRuntime || kind == ImportKind::OpenMp;
        if (is_runtime && is_bundled(module)) {
            // gpuship loads it from the application's folder.
            const Path above = module.folder.parent_path();
            folders.push_back(module.folder.filename() == "cuda" ? above : above.parent_path());
        }
        if (is_runtime && !folders.empty()) {
            copy_runtime(module, name, folders.back());
        }
        for (const Path& folder : folders) {
            if (const std::optional<Path> found =
                    find_in(entries_of(folder), name, module.binary)) {
                add_file(*found, folder, false);
                return true;
            }
        }
        return !module.is_plugin && find_in(named_, name, module.binary);
    }

    void check_import(const Module& module, const std::string& name, bool is_delayed) {
        const platform::Os os = module.binary.os;
        const ImportKind kind = gpuship_names_.contains(lowercase(name)) ? ImportKind::Gpuship
                                                                         : kind_of_import(name, os);
        if (kind == ImportKind::System || (kind == ImportKind::DebugRuntime && accepts_debug_) ||
            (kind == ImportKind::Driver && is_bundled(module))) {
            return;
        }
        // Neither of these may be shipped, so a copy does not help.
        if (kind != ImportKind::DebugRuntime && kind != ImportKind::Driver &&
            is_shipped(module, name, kind)) {
            return;
        }
        // A plug-in cannot load a DLL that was shipped beside it.
        const bool is_out_of_reach = module.is_plugin &&
                                     (find_in(entries_of(module.folder), name, module.binary) ||
                                      find_in(named_, name, module.binary)) &&
                                     os == platform::Os::Windows;
        const bool is_doubtful = kind == ImportKind::Unknown && !is_out_of_reach;
        const std::string message = cat(
            is_delayed ? "delay-loads " : "needs ", plain_text(name), ", ", kind_description(kind),
            is_doubtful  ? "."
            : is_delayed ? ", so the first call into it ends the program where it is missing."
                         : ", so it does not load where that is missing.");
        (is_doubtful ? unknown_ : findings_)
            .push_back({{"file", label(module.path)},
                        {"import", plain_text(name)},
                        {"kind", kind_name(kind)},
                        {"delayed", is_delayed},
                        {"message", message},
                        {"cure", cure_for_import(name, kind, os,
                                                 module.is_plugin     ? Importer::Plugin
                                                 : is_bundled(module) ? Importer::Bundled
                                                                      : Importer::Program)}});
    }

    Path root_;
    bool accepts_debug_;
    std::vector<Path> runtime_folders_;
    std::set<std::string> gpuship_names_;
    std::vector<Path> named_;
    std::deque<Module> modules_;  // which keeps its elements in place as it grows
    std::set<Path> seen_;
    std::set<Path> program_folders_;
    std::map<Path, std::vector<Path>> entries_;
    Json findings_ = Json::array();
    Json unknown_ = Json::array();
    Json copied_ = Json::array();
};

}  // namespace

ExitCode audit(const AuditOptions& options) {
    const Auditor auditor(options);
    platform::print(stdout, options.json ? auditor.json().dump(2) + "\n" : auditor.text());
    return auditor.ok() ? yes : no;
}

}  // namespace gpuship::cli
