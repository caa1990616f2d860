// NVIDIA's libraries for an application that calls them itself.
#pragma once

#include "loader/mapped_sets.hpp"

namespace gpuship::loader {

// Throws what is wrong with the files, if anything is, without starting the driver.
const LoadedLibrary& load_files(Link link);

// The same, and then the driver's and the default card's verdict. A generation of 0 stands for
// that of gpuship's own features.
const LoadedLibrary& load_for_card(Link link);

// That, for every library that the application has said it calls.
void require_links();

// Throws unless calling it is safe.
void* find_export(const LoadedLibrary& library, const char* name);

}  // namespace gpuship::loader
