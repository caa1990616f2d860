// Sections for an Inno Setup script to #include.
#include "cli/installer/payload.hpp"
#include "core/text.hpp"

namespace gpuship::cli {
namespace {

// A script with no types of its own has Inno Setup's, of which one is "full". Inno's preprocessor
// can search the script as far as it has read it.
constexpr const char* choose_types = R"(
; The features are components of the type "full", or of the types that GpushipTypes names.
#ifndef GpushipTypes
#if EntryCount("Types") == 0 || Find(0, 'Name: "full"', FIND_CONTAINS) >= 0 || Find(0, "Name: full;", FIND_CONTAINS) >= 0
#define GpushipTypes "full"
#endif
#endif
)";

// A component in no type is never selected, so with no type to name, every file is installed.
std::string if_types_are_named(const std::string& with, const std::string& without) {
    return cat("#ifdef GpushipTypes\n", with, without.empty() ? "" : "#else\n", without,
               "#endif\n");
}

std::string file_line(const Payload& payload, const Payload::File& file, uint32_t features) {
    std::vector<std::string> components;
    for (const bundle::Feature& feature : bundle::features()) {
        if ((features & feature.bit) != 0) {
            components.push_back(cat("gpuship_", feature.name));
        }
    }
    // In a destination, a brace starts a constant.
    return cat("Source: \"", payload.source_of(file, '\\'), "\"; DestDir: \"{app}",
               file.folder.empty() ? "" : "\\", replace_all(file.folder, "{", "{{"), "\"",
               components.empty() ? "" : "; Components: ", join(components, " or "),
               "; Flags: ignoreversion\n");
}

// Inno Setup goes on whatever a program's exit code is.
std::string download_sections(const Payload& payload) {
    if (payload.downloads.empty()) {
        return "";
    }
    const std::string command =
        cat("Filename: \"{app}\\", payload.command().name, "\"; Parameters: \"fetch ");
    std::string tasks = "\n[Tasks]\n";
    std::string runs = "\n[Run]\n";
    for (const Payload::Download& download : payload.downloads) {
        const char* name = download.feature->name;
        tasks += cat("Name: \"gpuship_", name, "\"; Description: \"", wording_of(download).title,
                     "\"\n");
        runs +=
            cat(command, "--features ", name, "\"; Tasks: gpuship_", name,
                "; StatusMsg: \"Downloading ", library_name(download.feature->library), "...\"\n");
    }
    return cat(tasks, runs, "\n[UninstallRun]\n", command,
               "--remove\"; RunOnceId: \"GpushipFetched\"; Flags: runhidden\n");
}

}  // namespace

std::string inno_text(const Payload& payload) {
    payload.refuse_syntax("Inno Setup", '\\', {"{#", "\"", "*", "?"});
    payload.refuse_uninstaller("Inno Setup", "unins000.exe");
    payload.refuse_uninstaller("Inno Setup", "unins000.dat");

    std::string text = "\xEF\xBB\xBF; Written by `gpuship installer`.\n";
    std::string components;
    for (const bundle::Feature& feature : bundle::features()) {
        if ((payload.features & feature.bit) != 0) {
            const bool required = (payload.required_features & feature.bit) != 0;
            components += cat("Name: \"gpuship_", feature.name, "\"; Description: \"",
                              wording_of(feature).title, "\"; Types: {#GpushipTypes}",
                              required ? "; Flags: fixed\n" : "\n");
        }
    }
    if (!components.empty()) {
        text += choose_types + if_types_are_named("[Components]\n" + components, "");
    }
    text += download_sections(payload);
    text += "\n; An upgrade must not leave files of another release in a set.\n[InstallDelete]\n";
    // What was fetched stays, and `gpuship fetch` replaces it if the pins have changed.
    for (const Generation& generation : generations) {
        if (payload.features != 0 || payload.downloads.empty()) {
            text += cat("Type: filesandordirs; Name: \"{app}\\cuda\\", generation.cuda, "\"\n");
        }
    }
    text += "Type: files; Name: \"{app}\\cuda\\gpuship-program-*.json\"\n\n[Files]\n";
    std::string in_components;
    std::string in_none;
    for (const Payload::File& file : payload.files) {
        const uint32_t optional = payload.optional_features(file);
        if (optional == 0) {
            text += file_line(payload, file, 0);
        } else {
            in_components += file_line(payload, file, optional);
            in_none += file_line(payload, file, 0);
        }
    }
    return components.empty() ? text : text + if_types_are_named(in_components, in_none);
}

}  // namespace gpuship::cli
