// NVIDIA's libraries for an application that calls them itself.
#pragma once

#include "loader/mapped_sets.hpp"

namespace gpuship::loader {

// Throws what is wrong with the files, if anything is, without starting the driver.
const LoadedLibrary& load_files(Link link);

// The same, and then the driver's and the default card's verdict. A generation of 0 stands for
// that of gpuship's own features.
const LoadedLibrary& load_for_card(Link link);

// The driver's own library. If it `will_start`, the options must allow starting the driver.
const LoadedLibrary& load_driver(bool will_start);

// Null unless `address` is that of an object which one of these has returned.
const LoadedLibrary* library_at(const void* address);

// load_for_card(), for every library that the application has said it calls.
void require_links();

// Throws unless calling it is safe.
void* find_export(const LoadedLibrary& library, const char* name);

}  // namespace gpuship::loader
