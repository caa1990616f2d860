#include "core/version.hpp"

#include <charconv>

#include "core/text.hpp"

namespace gpuship {

std::optional<Version> Version::parse(std::string_view text) {
    Version version;
    version.text_ = text;
    const char* position = text.data();
    const char* const end = position + text.size();
    for (int& part : version.parts_) {
        const auto [next, error] = std::from_chars(position, end, part);
        if (error != std::errc() || *position == '-') {
            break;
        }
        ++version.size_;
        if (next == end) {
            return version;
        }
        if (*next != '.') {
            break;
        }
        position = next + 1;
    }
    return std::nullopt;
}

Version Version::of(int major, int minor, int patch) {
    Version version;
    version.parts_ = {major, minor, patch, 0};
    version.size_ = 3;
    version.text_ = cat(major, ".", minor, ".", patch);
    return version;
}

std::string capability_text(int capability) { return cat(capability / 10, ".", capability % 10); }

std::string cuda_version_text(int version) { return cat(version / 1000, ".", version % 1000 / 10); }

}  // namespace gpuship
