#include "sweeps/allocations.hpp"

#include <cstddef>
#include <cstdlib>
#include <new>

using namespace sweeps;

namespace {

// Each block is preceded by whether it was counted, and how far it is from malloc's.
struct Header {
    size_t offset;
    bool counts;
};

void* take_block(size_t bytes, size_t alignment, bool may_fail = true) {
    const bool counts = counting && !in_standin();
    auto* block = counts && may_fail && allocations++ == failing_allocation
                      ? nullptr
                      : static_cast<char*>(std::malloc(bytes + sizeof(Header) + alignment));
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    const size_t offset =
        sizeof(Header) + (0 - reinterpret_cast<uintptr_t>(block + sizeof(Header))) % alignment;
    new (block + offset - sizeof(Header)) Header{offset, counts};
    live_blocks += counts ? 1 : 0;
    return block + offset;
}

}  // namespace

void* operator new(size_t bytes) { return take_block(bytes, alignof(std::max_align_t)); }
void* operator new(size_t bytes, std::align_val_t alignment) {
    return take_block(bytes, static_cast<size_t>(alignment));
}

// std::stable_sort asks for this, and does without it.
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return take_block(bytes, alignof(std::max_align_t), false);
}

void operator delete(void* pointer) noexcept {
    if (pointer != nullptr) {
        const Header header = static_cast<Header*>(pointer)[-1];
        live_blocks -= header.counts ? 1 : 0;
        std::free(static_cast<char*>(pointer) - header.offset);
    }
}

void operator delete(void* pointer, std::align_val_t /*alignment*/) noexcept {
    operator delete(pointer);
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete[](void* pointer) noexcept { operator delete(pointer); }
void operator delete(void* pointer, size_t /*bytes*/) noexcept { operator delete(pointer); }
void operator delete[](void* pointer, size_t /*bytes*/) noexcept { operator delete(pointer); }
