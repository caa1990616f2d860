// The table of instructions. To add one, add a line to the function that lists its kind.
#pragma once

#include <map>
#include <type_traits>

#include "fakes/ptx/program.hpp"

namespace fakes::ptx {

// Only its lowest bit counts.
using Predicate = uint8_t;

struct Operation {
    // The operands as they are written, with a letter for each: its register's, in capitals if it
    // is a destination. `a` is the parameter and `l` a label. An example is "{F, F}, [d]".
    std::string form;
    Execute execute;
};

using Operations = std::map<std::string, Operation, std::less<>>;

void list_arithmetic(Operations& table);
void list_control(Operations& table);
void list_global_accesses(Operations& table);
void list_shared_accesses(Operations& table);

template <typename T>
std::string source_letter() {
    if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? "f" : "g";
    } else {
        return sizeof(T) == 1 ? "p" : sizeof(T) == 4 ? "r" : "d";
    }
}

template <typename T>
std::string destination_letter() {
    return {static_cast<char>(source_letter<T>()[0] - 'a' + 'A')};
}

}  // namespace fakes::ptx
