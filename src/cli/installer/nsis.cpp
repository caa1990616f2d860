// The macros that packaging/nsis/gpuship.nsh expects.
#include <set>

#include "cli/installer/payload.hpp"
#include "core/text.hpp"

namespace gpuship::cli {
namespace {

using File = Payload::File;

// A path on the user's machine, where `$` starts a variable.
std::string at_run_time(const std::string& text) { return replace_all(text, "$", "$$"); }

std::string below(const char* base, const std::string& folder) {
    return folder.empty() ? base : cat(base, "\\", at_run_time(folder));
}

template <typename Filter>
std::string files_macro(const Payload& payload, const std::string& name, const Filter& is_wanted) {
    std::string text = cat("\n!macro ", name, " FOLDER\n");
    const std::string* folder = nullptr;
    for (const File& file : payload.files) {
        if (!is_wanted(file)) {
            continue;
        }
        if (folder == nullptr || *folder != file.folder) {
            folder = &file.folder;
            text += cat("  SetOutPath \"", below("${FOLDER}", file.folder), "\"\n");
        }
        text += cat("  File \"", payload.source_of(file, '\\'), "\"\n");
    }
    return text + "!macroend\n";
}

std::string list_macros(const Payload& payload) {
    const auto line = [](const std::string& item) {
        return cat("  !insertmacro ${MACRO} \"", at_run_time(item), "\"\n");
    };
    std::string text = "\n!macro GpushipEachApplicationFile MACRO\n";
    std::set<std::string, std::greater<>> folders;  // each after those inside it
    for (const File& file : payload.files) {
        if (file.is_bundled()) {
            continue;
        }
        text += line(file.path());
        for (size_t end = file.folder.size(); end != 0 && end != std::string::npos;
             end = file.folder.rfind('\\', end - 1)) {
            folders.insert(file.folder.substr(0, end));
        }
    }
    folders.erase("..");
    text += "!macroend\n\n!macro GpushipEachApplicationFolder MACRO\n";
    for (const std::string& folder : folders) {
        text += line(folder);
    }
    text += "!macroend\n\n!macro GpushipEachGeneration MACRO\n";
    for (const Generation& generation : generations) {
        text += line(cat(generation.cuda));
    }
    return text + "!macroend\n";
}

}  // namespace

std::string nsis_text(const Payload& payload) {
    // The preprocessor expands these again in each macro that a name is passed to.
    payload.refuse_syntax("NSIS", '\\',
                          {"${", "$%", "$\\r", "$\\n", "$\\t", "$\\'", "$\\`", "\"", "*", "?"});
    payload.refuse_uninstaller("NSIS", "Uninstall.exe");
    std::string text = cat(
        "\xEF\xBB\xBF; Written by `gpuship installer`.\n\n", "!define GPUSHIP_COMMAND \"",
        payload.source_of(payload.command(), '\\'), "\"\n", "!define GPUSHIP_KILOBYTES ",
        payload.bytes() / 1024, "\n",
        payload.features == 0 && payload.downloads.empty() ? "" : "!define GPUSHIP_HAS_FEATURES\n",
        payload.downloads.empty() ? "" : "!define GPUSHIP_HAS_DOWNLOADS\n");
    text += files_macro(payload, "GpushipApplicationFiles",
                        [](const File& file) { return !file.is_bundled(); });
    text += list_macros(payload);
    // These are unpacked for `verify`, before the application's files. NSIS stores a file once.
    text += files_macro(payload, "GpushipFiles_common", [](const File& file) {
        return file.is_shared_library || (file.is_bundled() && file.features == 0);
    });
    std::string each = "\n!macro GpushipEachFeature MACRO\n";
    for (const bundle::Feature& feature : bundle::features()) {
        if ((payload.features & feature.bit) != 0) {
            text += files_macro(payload, cat("GpushipFiles_", feature.name), [&](const File& file) {
                return file.is_bundled() && (file.features & feature.bit) != 0;
            });
            const Wording wording = wording_of(feature);
            each += cat("  !insertmacro ${MACRO} ", feature.name, " ",
                        (payload.required_features & feature.bit) != 0 ? "required" : "optional",
                        " \"", wording.title, "\" \"", wording.description, "\"\n");
        }
    }
    each += "!macroend\n\n!macro GpushipEachDownload MACRO\n";
    for (const Payload::Download& download : payload.downloads) {
        const Wording wording = wording_of(download);
        each += cat("  !insertmacro ${MACRO} ", download.feature->name, " ",
                    download.unpacked_bytes / 1024, " \"", wording.title, "\" \"",
                    wording.description, "\"\n");
    }
    return text + each + "!macroend\n";
}

}  // namespace gpuship::cli
