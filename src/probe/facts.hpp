// Everything that the verdict is drawn from.
#pragma once

#include "core/error.hpp"
#include "platform/machine.hpp"
#include "shim/cudart.hpp"
#include "shim/driver.hpp"

namespace gpuship::probe {

// The cards that some GPU code was compiled for, as capabilities.
struct Architectures {
    std::vector<int> machine_code;
    std::vector<int> ptx;

    // Machine code runs on later cards of its own family only; PTX on every later card.
    [[nodiscard]] bool run_on(int capability) const;
    [[nodiscard]] int oldest() const;
};

struct Facts {
    // This build
    int build_cuda = 0;  // the newer of its cudart and its nvcc, which the driver must run
    Architectures kernels;

    // The system
    platform::Machine machine;
    std::string driver_version;  // NVIDIA's public number; empty if unknown
    std::optional<std::string> visible_devices;

    // The driver, once started
    cudart::Answer answer;
    std::string library_path;
    std::string library_version;
    std::vector<driver::DeviceFacts> devices;
    Problem library_problem;  // in loading it, or in asking it about the cards
};

// Starts no driver.
Facts gather_from_system();

// Starts the driver, and binds the driver API. Once per process.
Facts gather_from_driver();

}  // namespace gpuship::probe
