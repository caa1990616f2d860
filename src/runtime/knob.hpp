// TEMPORARY
#pragma once
#include <cstdlib>
namespace gpuship {
inline int knob(const char* name, int fallback) {
    const char* text = std::getenv(name);
    return text != nullptr && *text != 0 ? std::atoi(text) : fallback;
}
}
