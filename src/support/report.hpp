#pragma once

#include <string>

namespace gpuship::support {

// What gpu_report gives.
std::string report(bool as_json);

}  // namespace gpuship::support
