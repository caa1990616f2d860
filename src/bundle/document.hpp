// Reading the JSON files of a bundle, which people and tools may have saved again.
#pragma once

#include "core/json.hpp"
#include "platform/files.hpp"

namespace gpuship::bundle {

inline constexpr uint64_t format_version = 1;

// Everything here throws GPU_ERROR_LIBRARY_DAMAGED, naming the file.
class Document {
public:
    // A newer format gives GPU_ERROR_LIBRARY_MISMATCH.
    explicit Document(const platform::Path& path);

    [[nodiscard]] const Json& root() const { return root_; }
    [[noreturn]] void fail(std::string_view what) const;

    [[nodiscard]] uint64_t number(const Json& object, const char* key) const;
    [[nodiscard]] std::string text(const Json& object, const char* key) const;
    [[nodiscard]] const Json& list(const Json& object, const char* key) const;
    // None if the key is absent.
    [[nodiscard]] std::vector<std::string> texts(const Json& object, const char* key) const;

private:
    [[nodiscard]] std::string read(const platform::Path& path) const;
    const Json& member(const Json& object, const char* key, bool (Json::*has_type)() const noexcept,
                       const char* type) const;

    std::string path_;
    JsonRoot root_;
};

// Whether `name` can only mean a file in the folder itself, on every system.
bool is_plain_name(std::string_view name);

// Whether `text` is 64 hexadecimal digits, in lower case.
bool is_sha256(std::string_view text);

}  // namespace gpuship::bundle
