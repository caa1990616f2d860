// Dotted version numbers of drivers and libraries, and compute capabilities.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace gpuship {

class Version {
public:
    // One to four numbers with dots between them, and nothing else.
    static std::optional<Version> parse(std::string_view text);
    static Version of(int major, int minor, int patch);

    // A missing part is 0.
    [[nodiscard]] int operator[](size_t index) const { return parts_.at(index); }
    [[nodiscard]] size_t size() const { return size_; }
    // As it was written, since NVIDIA's 535.104.05 is not 535.104.5.
    [[nodiscard]] const std::string& text() const { return text_; }

    bool operator==(const Version& other) const { return parts_ == other.parts_; }
    std::strong_ordering operator<=>(const Version& other) const { return parts_ <=> other.parts_; }

private:
    std::array<int, 4> parts_{};
    size_t size_ = 0;
    std::string text_;
};

// Compute capabilities are kept as 10 * major + minor, as in sm_86.
std::string capability_text(int capability);

// CUDA versions are kept as CUDA gives them, 1000 * major + 10 * minor.
std::string cuda_version_text(int version);

}  // namespace gpuship
