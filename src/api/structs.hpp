// The caller's structs, which may be from older or newer headers than ours.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "core/error.hpp"

namespace gpuship::api {

template <typename T>
T& required(const char* name, T* pointer) {
    if (pointer == nullptr) {
        refuse(name, " is NULL");
    }
    return *pointer;
}

// Far more than any struct will need, and far less than most stray values.
inline constexpr uint32_t max_struct_size = 1U << 15U;

template <typename Struct>
bool has_valid_size(const Struct* pointer) noexcept {
    return pointer != nullptr && pointer->struct_size >= 8 && pointer->struct_size % 4 == 0 &&
           pointer->struct_size <= max_struct_size;
}

template <typename Struct>
[[noreturn]] void refuse_size(const char* name, const Struct* pointer) {
    refuse(name, "->struct_size is ", required(name, pointer).struct_size,
           "; set it to the struct's sizeof");
}

template <typename Struct>
Struct read_struct(const char* name, const Struct* given) {
    // 8 is most likely the sizeof of a pointer, and no descriptor ends within a 64-bit field.
    if (!has_valid_size(given) || given->struct_size == 8 || given->struct_size % 8 != 0) {
        refuse_size(name, given);
    }
    const std::span bytes(reinterpret_cast<const std::byte*>(given), given->struct_size);
    const size_t known = std::min(bytes.size(), sizeof(Struct));
    if (std::ranges::any_of(bytes.subspan(known),
                            [](std::byte byte) { return byte != std::byte{}; })) {
        throw Error(GPU_ERROR_UNSUPPORTED,
                    cat(name, " sets a field that this version of gpuship does not have"))
            .with_remedy(GPU_REMEDY_UPDATE_PROGRAM);
    }
    Struct value{};
    std::memcpy(&value, given, known);
    return value;
}

template <typename Struct>
void check_output(const char* name, const Struct* target) {
    if (!has_valid_size(target)) {
        refuse_size(name, target);
    }
}

// `target` has a valid size.
template <typename Struct>
void write_struct(Struct* target, Struct value) noexcept {
    value.struct_size = target->struct_size;
    std::memset(static_cast<void*>(target), 0, value.struct_size);
    std::memcpy(target, &value, std::min<size_t>(value.struct_size, sizeof value));
}

}  // namespace gpuship::api
