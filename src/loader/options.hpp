// What gpu_configure sets, with the defaults filled in.
#pragma once

#include <gpuship/start.h>

#include <chrono>

#include "bundle/program.hpp"

namespace gpuship::loader {

struct Options {
    platform::Path folder;
    platform::Path probe_helper;
    uint32_t required_features = 0;
    int pinned_cuda = 0;
    bool verify_hashes = false;
    bool isolate_probe = false;
    std::chrono::milliseconds probe_timeout{};
    bundle::Program program;

    bool operator==(const Options&) const = default;
};

// Fixes the process's options, or throws if they are fixed already and differ.
void configure(const gpu_options& given);

// Fixes them at their defaults unless they are fixed already.
const Options& options();

}  // namespace gpuship::loader
