#include "core/text.hpp"

#include <algorithm>

namespace gpuship {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// The length of the printable character that `text` starts with, or 0 if there is none.
size_t printable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    }
    const size_t length = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || length == 0 || length > text.size()) {
        return 0;
    }
    uint32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if (!is_continuation(byte)) {
            return 0;
        }
        code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    // The least code of each length rules out overlong forms and, for two bytes, C1 controls.
    const uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least && code <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        text += &part == parts.data() ? "" : separator;
        text += part;
    }
    return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

uint64_t stable_hash(std::string_view text) {
    uint64_t hash = 14695981039346656037U;
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 1099511628211U;
    }
    return hash;
}

std::string size_text(uint64_t bytes) {
    if (bytes < 100'000) {
        return cat(bytes, " bytes");
    }
    const uint64_t tenths = (bytes / 50'000 + 1) / 2;
    return tenths < 100 ? cat(tenths / 10, ".", tenths % 10, " MB") : cat((tenths + 5) / 10, " MB");
}

std::string plain_text(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const size_t length = printable_length(text);
        plain += length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return plain;
}

void copy_text(std::span<char> field, std::string_view text) noexcept {
    size_t length = std::min(text.size(), field.size() - 1);
    while (length > 0 && length < text.size() && is_continuation(text[length])) {
        --length;
    }
    std::copy_n(text.begin(), length, field.begin());
    field[length] = '\0';
}

}  // namespace gpuship
