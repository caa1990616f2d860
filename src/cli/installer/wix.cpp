// A fragment in the part of WiX 3's language that wixl reads too.
#include <set>

#include "cli/installer/payload.hpp"
#include "core/text.hpp"

namespace gpuship::cli {
namespace {

using File = Payload::File;

std::string quoted(const std::string& text) {
    std::string result = replace_all(replace_all(text, "&", "&amp;"), "\"", "&quot;");
    return cat("\"", replace_all(replace_all(result, "<", "&lt;"), "$", "$$"), "\"");
}

// Short, valid, and the same for the same path in every version.
std::string identifier(const char* kind, const std::string& path) {
    std::string letters;
    for (const char letter : lowercase(path)) {
        letters +=
            (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ? letter : '_';
    }
    return cat("\"", kind, "_",
               letters.substr(letters.size() - std::min<size_t>(letters.size(), 40)), "_",
               stable_hash(lowercase(path)), "\"");
}

std::string directory_text(const Payload& payload, const std::string& folder,
                           const std::string& indent) {
    const std::string prefix = folder.empty() ? "" : folder + "\\";
    std::string text;
    std::set<std::string> children;
    for (const File& file : payload.files) {
        if (file.folder == folder) {
            text += cat(indent, "<Component Id=", identifier("c", file.path()),
                        " Guid=\"*\" Win64=\"yes\">\n", indent,
                        "  <File Id=", identifier("f", file.path()), " Name=", quoted(file.name),
                        " Source=", quoted(payload.source_of(file, '/')), " KeyPath=\"yes\"/>\n",
                        indent, "</Component>\n");
        } else if (file.folder.starts_with(prefix)) {
            children.insert(file.folder.substr(0, file.folder.find('\\', prefix.size())));
        }
    }
    children.erase("..");
    for (const std::string& child : children) {
        text += cat(indent, "<Directory Id=", identifier("d", child),
                    " Name=", quoted(child.substr(prefix.size())), ">\n",
                    directory_text(payload, child, indent + "  "), indent, "</Directory>\n");
    }
    return text;
}

// `bit` is 0 for the files that are always installed.
std::string group_text(const Payload& payload, const std::string& name, uint32_t bit) {
    std::string text = cat("    <ComponentGroup Id=\"Gpuship_", name, "\">\n");
    for (const File& file : payload.files) {
        const uint32_t optional = payload.optional_features(file);
        if (bit == 0 ? optional == 0 : (optional & bit) != 0) {
            text += cat("      <ComponentRef Id=", identifier("c", file.path()), "/>\n");
        }
    }
    return text + "    </ComponentGroup>\n";
}

}  // namespace

std::string wix_text(const Payload& payload) {
    // wixl reads the second `$` of `$$` again, and WiX starts a variable with `!(` too.
    payload.refuse_syntax("WiX", '/', {"$(", "$$", "!("});
    // In UTF-8, these start the letters beyond Latin-1. wixl would give such a file no name.
    const auto is_beyond = [](char byte) { return static_cast<unsigned char>(byte) >= 0xC4; };
    for (const File& file : payload.files) {
        if (std::ranges::any_of(file.path(), is_beyond)) {
            throw std::runtime_error(
                cat("an MSI's file names can have Western European letters only, unlike ",
                    file.path()));
        }
    }
    std::string groups = group_text(payload, "application", 0);
    std::string defines;
    for (const bundle::Feature& feature : bundle::features()) {
        if ((payload.features & ~payload.required_features & feature.bit) != 0) {
            groups += group_text(payload, feature.name, feature.bit);
            defines += cat("  <?define Gpuship_", feature.name, " = ",
                           quoted(wording_of(feature).title), "?>\n");
        }
    }
    if (!payload.downloads.empty()) {
        defines += cat(
            "  <?define GpushipFetchesWith = ", identifier("f", payload.command().path()), "?>\n");
    }
    std::string folders = cat("    <DirectoryRef Id=\"INSTALLDIR\">\n",
                              directory_text(payload, "", "      "), "    </DirectoryRef>\n");
    if (const std::string resources = directory_text(payload, "..", "      "); !resources.empty()) {
        folders +=
            cat("    <DirectoryRef Id=\"Vst3Contents\">\n", resources, "    </DirectoryRef>\n");
    }
    return cat(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<!-- Written by `gpuship installer`. -->\n",
        "<Include xmlns=\"http://schemas.microsoft.com/wix/2006/wi\">\n", defines, "  <Fragment>\n",
        folders, groups, "  </Fragment>\n</Include>\n");
}

}  // namespace gpuship::cli
