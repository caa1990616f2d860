#pragma once

namespace gpuship {

// The process's one T, made on first use and never destroyed, so that calls from static
// destructors and from threads that outlive main still find it.
template <typename T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

}  // namespace gpuship
