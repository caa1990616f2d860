// Field offsets are those of ELF-64 in the System V ABI.
#include <algorithm>

#include "bundle/reader.hpp"

namespace gpuship::bundle {
namespace {

constexpr uint64_t segment_entry_size = 56;
constexpr uint64_t section_entry_size = 64;
constexpr uint64_t dynamic_entry_size = 16;

struct Segment {
    uint64_t type;
    uint64_t address;
    Extent extent;
};

void check_kind(const Reader& reader) {
    constexpr uint64_t class_64 = 2;
    constexpr uint64_t shared_object = 3;
    constexpr uint64_t x86_64 = 62;
    if (!reader.starts_with("\177ELF")) {
        reader.damaged("is not a Linux library");
    }
    if (reader.number(4, 1) != class_64) {
        reader.damaged("is a 32-bit library, and this program is 64-bit");
    }
    if (reader.number(16, 2) != shared_object || reader.number(18, 2) != x86_64) {
        reader.damaged("is not a shared library for x86-64 processors");
    }
}

std::vector<Segment> read_segments(const Reader& reader) {
    const uint64_t table = reader.number(32, 8);
    const uint64_t count = std::min(reader.number(56, 2), max_table_entries);
    reader.require({table, count * segment_entry_size});
    std::vector<Segment> segments;
    for (uint64_t index = 0; index < count; ++index) {
        const uint64_t entry = table + index * segment_entry_size;
        segments.push_back({reader.number(entry, 4),
                            reader.number(entry + 16, 8),
                            {reader.number(entry + 8, 8), reader.number(entry + 32, 8)}});
        reader.require(segments.back().extent);
    }
    return segments;
}

std::vector<std::string> read_imports(const Reader& reader, const std::vector<Segment>& segments) {
    constexpr uint64_t loaded_segment = 1;
    constexpr uint64_t dynamic_segment = 2;
    constexpr uint64_t needed_tag = 1;
    constexpr uint64_t strings_tag = 5;
    const auto dynamic = std::ranges::find(segments, dynamic_segment, &Segment::type);
    if (dynamic == segments.end()) {
        reader.damaged("is damaged: it has no dynamic section");
    }
    uint64_t strings = 0;
    std::vector<uint64_t> names;
    const uint64_t count = std::min(dynamic->extent.size / dynamic_entry_size, max_table_entries);
    for (uint64_t index = 0; index < count; ++index) {
        const uint64_t entry = dynamic->extent.offset + index * dynamic_entry_size;
        const uint64_t tag = reader.number(entry, 8);
        if (tag == needed_tag) {
            names.push_back(reader.number(entry + 8, 8));
        } else if (tag == strings_tag) {
            strings = reader.number(entry + 8, 8);
        }
    }
    const auto holder = std::ranges::find_if(segments, [&](const Segment& segment) {
        return segment.type == loaded_segment && strings - segment.address < segment.extent.size;
    });
    if (strings == 0 || holder == segments.end()) {
        reader.damaged("is damaged: its dynamic section is not valid");
    }
    std::vector<std::string> imports;
    imports.reserve(names.size());
    for (const uint64_t name : names) {
        imports.push_back(reader.text(holder->extent.offset + (strings - holder->address) + name));
    }
    return imports;
}

// The section table usually ends the file, so reading it also finds a cut past the last segment.
Extent find_constants(const Reader& reader) {
    const uint64_t table = reader.number(40, 8);
    const uint64_t count = reader.number(60, 2);
    const uint64_t names_section = reader.number(62, 2);
    reader.require({table, count * section_entry_size});
    if (names_section >= count) {
        return {};
    }
    const uint64_t names = reader.number(table + names_section * section_entry_size + 24, 8);
    for (uint64_t index = 0; index < std::min(count, max_table_entries); ++index) {
        const uint64_t entry = table + index * section_entry_size;
        if (reader.text(names + reader.number(entry, 4)) == ".rodata") {
            const Extent constants{reader.number(entry + 24, 8), reader.number(entry + 32, 8)};
            reader.require(constants);
            return constants;
        }
    }
    return {};
}

}  // namespace

Image inspect_elf(const Reader& reader) {
    check_kind(reader);
    Image image;
    image.imports = read_imports(reader, read_segments(reader));
    image.constants = find_constants(reader);
    return image;
}

}  // namespace gpuship::bundle
