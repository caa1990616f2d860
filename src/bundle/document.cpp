#include "bundle/document.hpp"

#include "core/error.hpp"

namespace gpuship::bundle {
namespace {

constexpr uint64_t max_document_bytes = uint64_t{1} << 16U;

}  // namespace

std::string Document::read(const platform::Path& path) const {
    const platform::File file(path);
    if (file.size() > max_document_bytes) {
        fail(cat("it is larger than ", max_document_bytes, " bytes"));
    }
    std::string text(file.size(), '\0');
    file.read(0, std::as_writable_bytes(std::span(text)));
    return text;
}

Document::Document(const platform::Path& path) : path_(platform::to_utf8(path)), root_(read(path)) {
    if (!root_.is_object()) {
        fail("it is not a JSON object in UTF-8");
    }
    if (const uint64_t format = number(root_, "format"); format > format_version) {
        throw Error(GPU_ERROR_LIBRARY_MISMATCH,
                    cat(path_, " has format ", format, ", and this program reads up to format ",
                        format_version))
            .with_remedy(GPU_REMEDY_UPDATE_PROGRAM)
            .with_versions(cat(format), cat(format_version))
            .with_file(path_);
    }
}

void Document::fail(std::string_view what) const {
    throw Error(GPU_ERROR_LIBRARY_DAMAGED, cat(path_, " is not a valid manifest: ", what))
        .with_file(path_);
}

const Json& Document::member(const Json& object, const char* key,
                             bool (Json::*has_type)() const noexcept, const char* type) const {
    const auto found = object.find(key);
    if (found == object.end() || !((*found).*has_type)()) {
        fail(cat("it has no ", type, " named \"", key, "\""));
    }
    return *found;
}

uint64_t Document::number(const Json& object, const char* key) const {
    return member(object, key, &Json::is_number_unsigned, "whole number").get<uint64_t>();
}

std::string Document::text(const Json& object, const char* key) const {
    return member(object, key, &Json::is_string, "text").get<std::string>();
}

const Json& Document::list(const Json& object, const char* key) const {
    return member(object, key, &Json::is_array, "list");
}

std::vector<std::string> Document::texts(const Json& object, const char* key) const {
    std::vector<std::string> result;
    if (object.contains(key)) {
        for (const Json& entry : list(object, key)) {
            if (!entry.is_string()) {
                fail(cat("\"", key, "\" holds something that is not text"));
            }
            result.push_back(entry.get<std::string>());
        }
    }
    return result;
}

bool is_plain_name(std::string_view name) {
    return !name.empty() && name.size() <= 128 && name.front() != '.' && name.back() != '.' &&
           lowercase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-+.") ==
               std::string::npos;
}

bool is_sha256(std::string_view text) {
    return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace gpuship::bundle
