// The answers of gpu_available() and gpu_feature_status(). Each throws its "no".
#pragma once

#include "bundle/catalog.hpp"

namespace gpuship::runtime {

// That a kernel with a known answer runs on the default card.
void require_working_card();

void require_available();
void require_available(const bundle::Feature& feature);

}  // namespace gpuship::runtime
