#include "support/dll_image.hpp"

#include <cstdint>

namespace testing {

std::string dll_image(const std::string& version, const std::string& constants) {
    std::string image(0x600, '\0');
    const auto text = [&](size_t offset, const std::string& bytes) {
        image.replace(offset, bytes.size(), bytes);
    };
    const auto number = [&](size_t offset, size_t size, uint64_t value) {
        for (size_t index = 0; index < size; ++index) {
            image[offset + index] = static_cast<char>(value >> (8 * index));
        }
    };
    constexpr size_t coff = 0x44;
    constexpr size_t optional = coff + 20;
    constexpr size_t optional_size = 240;
    constexpr size_t data = 0x200;
    constexpr size_t resources = 0x400;
    text(0, "MZ");
    number(0x3C, 4, coff - 4);
    text(coff - 4, "PE");
    number(coff, 2, 0x8664);
    number(coff + 2, 2, 2);
    number(coff + 16, 2, optional_size);
    number(coff + 18, 2, 0x2022);
    number(optional, 2, 0x20B);
    number(optional + 108, 4, 16);
    number(optional + 120, 4, data);

    // A section's address is its place in the file.
    size_t entry = optional + optional_size;
    for (const size_t start : {data, resources}) {
        text(entry, start == data ? ".rdata" : ".rsrc");
        number(entry + 12, 4, start);
        number(entry + 16, 4, 0x200);
        number(entry + 20, 4, start);
        entry += 40;
    }
    number(data + 12, 4, data + 40);
    text(data + 40, "KERNEL32.dll");
    text(data + 64, constants);
    size_t offset = resources;
    for (const char letter : "NVIDIA Library, Version " + version) {
        image[offset] = letter;
        offset += 2;
    }
    return image;
}

}  // namespace testing
