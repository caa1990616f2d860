// Shared libraries. Whatever is loaded here stays loaded.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "platform/files.hpp"

namespace boost::dll {
class shared_library;
}

namespace gpuship::platform {

class Module {
public:
    explicit Module(const boost::dll::shared_library& library) : library_(&library) {}

    // Null if the module has no such export.
    [[nodiscard]] void* symbol(const char* name) const;
    // The file that the system really mapped.
    [[nodiscard]] Path location() const;

private:
    const boost::dll::shared_library* library_;
};

struct LoadFailure {
    enum class Kind { FileMissing, ExportMissing, SystemMemory, Other };

    Kind kind;
    const char* call;
    int code;
    std::string reason;
};

// From the error code on Windows, and from the words of dlerror on Linux, which has no codes.
LoadFailure classify_load_failure(int code, const std::string& reason);

using LoadResult = std::variant<Module, LoadFailure>;

// By absolute path. On Windows its dependencies come only from its own folder and System32.
LoadResult load_module(const Path& path);

// By bare name: from System32 alone on Windows, by the usual search on Linux.
LoadResult load_system_module(const std::string& name);

const char* driver_library_name();

// Every module in the process.
std::vector<Path> loaded_modules();

// Makes requests for the library `alias` resolve to the loaded library `name`, so that they cannot
// find another copy. Only Linux has such requests; elsewhere this does nothing.
void alias_module(const std::string& alias, const std::string& name);

// Has `module` take NVRTC and nvJitLink only if they are loaded already or lie beside it, and never
// from the search path. On Windows this does nothing.
void keep_compilers_out(const Module& module);

// The file that contains this code: gpuship's library, or what it was linked into.
Path own_module();

// Keeps that file mapped until the process ends.
void pin_own_module() noexcept;

}  // namespace gpuship::platform
