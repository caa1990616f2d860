// Building messages. Nothing here depends on the host's locale.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuship {

inline void append(std::string& text, std::string_view part) { text += part; }

template <std::integral Integer>
void append(std::string& text, Integer part) {
    text += std::to_string(part);
}

template <typename... Parts>
std::string cat(const Parts&... parts) {
    std::string text;
    (append(text, parts), ...);
    return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

std::string replace_all(std::string text, std::string_view from, std::string_view to);

// ASCII letters only, which is all that NVIDIA's file names use.
std::string lowercase(std::string_view text);

// FNV-1a, for names that must be the same in every release.
uint64_t stable_hash(std::string_view text);

// "512 bytes", "3.5 MB", "287 MB": decimal units, as installers show them.
std::string size_text(uint64_t bytes);

// Valid UTF-8 on one line: control characters and broken sequences become U+FFFD.
std::string plain_text(std::string_view text);

// Copies as many whole characters as fit, and a zero byte.
void copy_text(std::span<char> field, std::string_view text) noexcept;

}  // namespace gpuship
