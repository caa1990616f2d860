// Sections for an Inno Setup script to #include.
#include "cli/payload.hpp"
#include "core/text.hpp"

namespace gpuship::cli {
namespace {

// A brace starts a constant.
std::string escaped(const std::string& text) { return replace_all(text, "{", "{{"); }

}  // namespace

std::string inno_text(const Payload& payload) {
    std::string text = "\xEF\xBB\xBF; Written by `gpuship installer`.\n";
    text += payload.features == 0 ? "" : "\n[Components]\n";
    for (const bundle::Feature& feature : bundle::features()) {
        if ((payload.features & feature.bit) != 0) {
            text += cat("Name: \"gpuship_", feature.name, "\"; Description: \"",
                        wording_of(feature).title,
                        (payload.required_features & feature.bit) != 0
                            ? "\"; Types: full compact custom; Flags: fixed\n"
                            : "\"; Types: full\n");
        }
    }
    text += "\n; An upgrade must not leave files of another release in a set.\n[InstallDelete]\n";
    for (const Generation& generation : generations) {
        text += cat("Type: filesandordirs; Name: \"{app}\\cuda\\", generation.cuda, "\"\n");
    }
    text += "Type: files; Name: \"{app}\\cuda\\gpuship-program-*.json\"\n\n[Files]\n";
    for (const Payload::File& file : payload.files) {
        std::vector<std::string> components;
        for (const bundle::Feature& feature : bundle::features()) {
            if ((file.features & feature.bit) != 0) {
                components.push_back(cat("gpuship_", feature.name));
            }
        }
        text += cat("Source: \"", payload.source_of(file, '\\'), "\"; DestDir: \"{app}",
                    file.folder.empty() ? "" : "\\", escaped(file.folder), "\"",
                    components.empty() ? "" : "; Components: ", join(components, " or "),
                    "; Flags: ignoreversion\n");
    }
    return text;
}

}  // namespace gpuship::cli
