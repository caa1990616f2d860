// Loads and stores. A `Space` has the type of its addresses, and checks and finds each access.
#pragma once

#include "fakes/ptx/block.hpp"
#include "fakes/ptx/operations.hpp"

namespace fakes::ptx {

template <typename Space, typename Stored, size_t Count, typename Held = Stored>
void load(Block& block, const Instruction& instruction) {
    using Address = typename Space::Address;
    const auto* const addresses = block.column<Address>(instruction.operands[Count].column);
    const auto offset = static_cast<Address>(instruction.offset);
    std::array<Held*, Count> results{};
    for (size_t part = 0; part < Count; ++part) {
        results[part] = block.column<Held>(instruction.operands[part].column);
    }
    block.each([&](size_t thread) {
        const auto* const place = static_cast<const Stored*>(
            Space::find(block, addresses[thread] + offset, Count * sizeof(Stored), thread, false));
        for (size_t part = 0; part < Count; ++part) {
            results[part][thread] = Held{place[part]};
        }
    });
}

template <typename Space, typename T, size_t Count>
void store(Block& block, const Instruction& instruction) {
    using Address = typename Space::Address;
    const auto* const addresses = block.column<Address>(instruction.operands[0].column);
    const auto offset = static_cast<Address>(instruction.offset);
    std::array<const T*, Count> values{};
    for (size_t part = 0; part < Count; ++part) {
        values[part] = block.source<T>(instruction.operands[part + 1]);
    }
    block.each([&](size_t thread) {
        auto* const place = static_cast<T*>(
            Space::find(block, addresses[thread] + offset, Count * sizeof(T), thread, true));
        for (size_t part = 0; part < Count; ++part) {
            place[part] = values[part][thread];
        }
    });
}

template <typename Space>
void list_real_loads(Operations& table, const std::string& stem) {
    const std::string address = "[" + source_letter<typename Space::Address>() + "]";
    table[stem + ".f32"] = {"F, " + address, load<Space, float, 1>};
    table[stem + ".f64"] = {"G, " + address, load<Space, double, 1>};
    table[stem + ".v2.f32"] = {"{F, F}, " + address, load<Space, float, 2>};
    table[stem + ".v2.f64"] = {"{G, G}, " + address, load<Space, double, 2>};
}

template <typename Space>
void list_real_stores(Operations& table, const std::string& stem) {
    const std::string address = "[" + source_letter<typename Space::Address>() + "]";
    table[stem + ".f32"] = {address + ", f", store<Space, float, 1>};
    table[stem + ".f64"] = {address + ", g", store<Space, double, 1>};
    table[stem + ".v2.f32"] = {address + ", {f, f}", store<Space, float, 2>};
    table[stem + ".v2.f64"] = {address + ", {g, g}", store<Space, double, 2>};
}

[[noreturn]] void fail_in_thread(const char* cause, size_t thread);

}  // namespace fakes::ptx
