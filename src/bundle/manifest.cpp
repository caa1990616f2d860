#include "bundle/manifest.hpp"

#include "core/error.hpp"
#include "core/json.hpp"

namespace gpuship::bundle {
namespace {

constexpr uint64_t format_version = 1;
constexpr uint64_t max_manifest_bytes = uint64_t{1} << 16U;

class Parser {
public:
    explicit Parser(const Path& path) : path_(platform::to_utf8(path)) {}

    [[noreturn]] void fail(std::string_view what) const {
        throw Error(GPU_ERROR_LIBRARY_DAMAGED, cat(path_, " is not a valid manifest: ", what))
            .with_file(path_);
    }

    [[nodiscard]] Manifest parse(const Json& json) const {
        if (const uint64_t format = number(json, "format"); format > format_version) {
            throw Error(GPU_ERROR_LIBRARY_MISMATCH,
                        cat(path_, " has format ", format, ", and this program reads up to format ",
                            format_version))
                .with_remedy(GPU_REMEDY_UPDATE_PROGRAM)
                .with_versions(cat(format), cat(format_version))
                .with_file(path_);
        }
        Manifest manifest;
        manifest.feature = text(json, "feature");
        const std::string os = text(json, "os");
        if (os != "windows" && os != "linux") {
            fail(R"("os" is neither "windows" nor "linux")");
        }
        manifest.os = os == "windows" ? Os::Windows : Os::Linux;
        manifest.cuda = static_cast<int>(std::min<uint64_t>(number(json, "cuda"), INT32_MAX));
        if (find_generation(manifest.cuda) == nullptr) {
            fail(cat("this program does not know CUDA ", manifest.cuda));
        }
        if (json.contains("version")) {
            manifest.version = Version::parse(text(json, "version"));
        }
        for (const Json& entry : member(json, "files", &Json::is_array, "list")) {
            manifest.files.push_back(parse_file(entry));
        }
        return manifest;
    }

private:
    const Json& member(const Json& json, const char* key, bool (Json::*has_type)() const noexcept,
                       const char* type) const {
        const auto found = json.find(key);
        if (found == json.end() || !((*found).*has_type)()) {
            fail(cat("it has no ", type, " named \"", key, "\""));
        }
        return *found;
    }

    uint64_t number(const Json& json, const char* key) const {
        return member(json, key, &Json::is_number_unsigned, "whole number").get<uint64_t>();
    }

    std::string text(const Json& json, const char* key) const {
        return member(json, key, &Json::is_string, "text").get<std::string>();
    }

    [[nodiscard]] Manifest::File parse_file(const Json& entry) const {
        Manifest::File file{text(entry, "name"), number(entry, "size"),
                            lowercase(text(entry, "sha256"))};
        if (file.name.empty() || file.name.front() == '.' ||
            lowercase(file.name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") !=
                std::string::npos) {
            fail(cat("\"", file.name, "\" is not the name of a file in its own folder"));
        }
        if (file.sha256.size() != 64 ||
            file.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
            fail(cat("the SHA-256 of ", file.name, " is not 64 hexadecimal digits"));
        }
        return file;
    }

    std::string path_;
};

}  // namespace

std::string manifest_name(const Feature& feature) { return cat("gpuship-", feature.name, ".json"); }

Manifest read_manifest(const Path& path) {
    const Parser parser(path);
    const platform::File file(path);
    if (file.size() > max_manifest_bytes) {
        parser.fail(cat("it is larger than ", max_manifest_bytes, " bytes"));
    }
    std::string text(file.size(), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    const Json json = parse_json(text);
    if (!json.is_object()) {
        parser.fail("it is not a JSON object in UTF-8");
    }
    return parser.parse(json);
}

std::string manifest_text(const Manifest& manifest) {
    const Feature& feature = *find_feature(manifest.feature);
    Json json = {{"format", format_version},
                 {"feature", manifest.feature},
                 {"os", manifest.os == Os::Windows ? "windows" : "linux"},
                 {"cuda", manifest.cuda}};
    if (manifest.version) {
        json["version"] = manifest.version->text();
    }
    // These two are for installers. The loader works them out from its own catalog.
    json["least_driver"] = least_driver(*find_generation(manifest.cuda), manifest.os);
    json["least_capability"] =
        capability_text(card_range(feature.library, manifest.cuda, manifest.version).least);
    for (const Manifest::File& file : manifest.files) {
        json["files"].push_back(
            {{"name", file.name}, {"size", file.size}, {"sha256", file.sha256}});
    }
    return json.dump(2) + "\n";
}

}  // namespace gpuship::bundle
