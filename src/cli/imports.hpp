// Which libraries a clean machine has, and what to do about one that it lacks.
#pragma once

#include <string>

#include "platform/files.hpp"

namespace gpuship::cli {

enum class ImportKind {
    System,  // every machine has it
    Nvidia,
    Driver,
    VcRuntime,
    OpenMp,
    DebugRuntime,
    CompilerRuntime,
    Gpuship,
    Unknown
};

ImportKind kind_of_import(const std::string& name, platform::Os os);

// As in audit's JSON.
const char* kind_name(ImportKind kind);

// "the Visual C++ runtime"
const char* kind_description(ImportKind kind);

enum class Importer {
    Program,  // or an ordinary library of one
    Plugin,   // whose host does not look beside it for DLLs
    Bundled   // one of NVIDIA's, which gpuship loads
};

// One or two sentences for the author.
std::string cure_for_import(const std::string& name, ImportKind kind, platform::Os os,
                            Importer importer);

}  // namespace gpuship::cli
