// What each CUDA major version asks of the driver and the card, from NVIDIA's release notes.
#pragma once

#include <algorithm>
#include <array>

namespace gpuship {

struct Generation {
    int cuda;
    const char* linux_driver;
    const char* windows_driver;
    int least_capability;
};

// Newest first.
inline constexpr std::array generations = {
    Generation{13, "580", "580", 75},
    Generation{12, "525.60.13", "528.33", 50},
};

// Null for a major version that gpuship does not know.
inline const Generation* find_generation(int cuda) {
    const auto found = std::ranges::find(generations, cuda, &Generation::cuda);
    return found == generations.end() ? nullptr : &*found;
}

}  // namespace gpuship
