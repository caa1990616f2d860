#pragma once

#include "core/error.hpp"

namespace gpuship::support {

struct Selftest {
    Problem first_failure;
    std::string text;
};

// What gpu_selftest does.
Selftest selftest(bool as_json);

}  // namespace gpuship::support
