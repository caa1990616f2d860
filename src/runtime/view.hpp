// The caller's buffers, once checked.
#pragma once

#include "core/strided.hpp"
#include "runtime/device.hpp"

namespace gpuship::runtime {

enum class Memory { Host, Device };

Memory read_memory(std::string_view name, int32_t value);

// A buffer as it came through the ABI.
struct Buffer {
    const char* name;
    const void* data;
    uint64_t bytes;
};

// An array in a buffer. Whether it may be written is its user's business.
struct View {
    std::byte* data = nullptr;
    Strided shape;
    Memory memory = Memory::Device;
    bool pinned = false;

    // The part that starts at `first` and has `extents`.
    [[nodiscard]] View part(const std::array<int64_t, 4>& first,
                            const std::array<int64_t, 4>& extents) const;
    [[nodiscard]] View items(int64_t first, int64_t count) const;
};

// Refuses `buffer` unless it holds `shape` and is the kind of memory that was promised. An empty
// shape needs no buffer. `alignment` applies to device memory, and is the element's size if 0.
View check_buffer(const Device& device, const Buffer& buffer, Memory memory, const Strided& shape,
                  int64_t alignment = 0);

// Whether the ranges of addresses meet.
bool overlap(const View& first, const View& second);

// Refuses input and output that do.
void check_apart(const View& input, const View& output);

}  // namespace gpuship::runtime
