// Starts the driver at most once per process, and only if the options and earlier probes allow.
#pragma once

#include "probe/summary.hpp"

namespace gpuship::loader {

// Throws if GPUSHIP_DISABLE turns the GPU off.
void check_enabled();

// What starting the driver showed, whatever the verdict on it. Throws if it must not be started.
const probe::Facts& driver_facts();

// The same, but also throws the driver's verdict.
const probe::Facts& working_driver();

// `mode` is a GPU_PROBE_* value.
probe::Summary run_probe(int32_t mode);

}  // namespace gpuship::loader
