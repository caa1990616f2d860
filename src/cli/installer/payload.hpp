// An application's folder as an installer sees it, and that list in each installer's language.
#pragma once

#include <map>

#include "bundle/catalog.hpp"
#include "cli/disk.hpp"

namespace gpuship::cli {

struct Payload {
    struct File {
        // From the application's, with `\` between its names. It may be empty, and that of a VST 3
        // plug-in's resource starts with "..".
        std::string folder;
        std::string name;
        uint64_t size = 0;
        uint32_t features = 0;  // those that need it; 0 for a file that is always installed
        bool is_shared_library = false;  // gpuship's, which `verify` looks for

        [[nodiscard]] std::string path() const {
            return folder.empty() ? name : folder + "\\" + name;
        }
        [[nodiscard]] bool is_bundled() const {
            return folder == "cuda" || folder.starts_with("cuda\\");
        }
    };

    // A feature that the installer offers to fetch. Its sizes are those of its largest generation.
    struct Download {
        const bundle::Feature* feature = nullptr;
        uint64_t bytes = 0;
        uint64_t unpacked_bytes = 0;
    };

    [[nodiscard]] uint64_t bytes() const;
    // gpuship.exe. Throws if it is not there.
    [[nodiscard]] const File& command() const;
    [[nodiscard]] std::string source_of(const File& file, char separator) const;
    // The features that bring `file`, or 0 if nobody may leave it out.
    [[nodiscard]] uint32_t optional_features(const File& file) const {
        return (file.features & required_features) != 0 ? 0 : file.features;
    }

    // Throws if a file's whole path has any of `syntax`, which `tool` has no sure way to escape.
    void refuse_syntax(const char* tool, char separator,
                       std::initializer_list<std::string_view> syntax) const;
    // Throws if the application's folder has an entry of that name.
    void refuse_uninstaller(const char* tool, const std::string& name) const;

    std::string root;
    std::vector<File> files;
    std::vector<Download> downloads;
    uint32_t features = 0;
    uint32_t required_features = 0;  // since the application calls their libraries itself
};

struct Wording {
    std::string title;
    std::string description;
};

Wording wording_of(const bundle::Feature& feature);
Wording wording_of(const Payload::Download& download);

// Throws unless Windows can hold all these entries of one folder, each under its own name.
void check_windows_names(const std::vector<Path>& entries);

// A file of text or RTF, as the RTF that an installer's licence page shows.
std::string licence_page(const Path& file);

std::string nsis_text(const Payload& payload);
std::string wix_text(const Payload& payload);
std::string inno_text(const Payload& payload);

}  // namespace gpuship::cli
