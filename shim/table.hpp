// Function tables. Each vendor library has one list of the exports that we use:
//
//     #define FUNCTIONS(X) X(cufftCreate) X(cufftDestroy)
//     GPUSHIP_TABLE(Table, FUNCTIONS);
//
// The types come from the vendor's header, and nothing is linked.
#pragma once

#include <string>
#include <vector>

#include "core/version.hpp"
#include "platform/modules.hpp"

namespace gpuship::shim {

using MissingExports = std::vector<std::string>;

// What a library is. The version is known only if no export is missing.
struct Identity {
    MissingExports missing;
    Version version;
};

template <typename Function>
void bind_export(const platform::Module& module, const char* name, Function& function,
                 MissingExports& missing) {
    function = reinterpret_cast<Function>(module.symbol(name));
    if (function == nullptr) {
        missing.emplace_back(name);
    }
}

// Becomes whichever element type a typed vendor function takes.
struct AnyPointer {
    void* pointer;

    template <typename T>
    operator T*() const {
        return static_cast<T*>(pointer);
    }
};

}  // namespace gpuship::shim

// A list holds exported names. Where a newer header renames one by a macro, the string made here
// is still the older name, which every supported release exports.
#define GPUSHIP_TABLE_FIELD(name) decltype(&::name) name = nullptr;
#define GPUSHIP_TABLE_BIND(name) ::gpuship::shim::bind_export(module, #name, name, missing);

#define GPUSHIP_TABLE(Table, LIST)                                                        \
    struct Table {                                                                        \
        LIST(GPUSHIP_TABLE_FIELD)                                                         \
        ::gpuship::shim::MissingExports bind(const ::gpuship::platform::Module& module) { \
            ::gpuship::shim::MissingExports missing;                                      \
            LIST(GPUSHIP_TABLE_BIND)                                                      \
            return missing;                                                               \
        }                                                                                 \
    }

// Calls through `table` and hands the result to the `check` of the file that it stands in.
#define GPUSHIP_CALL(table, name, ...) check(#name, (table).name(__VA_ARGS__))
