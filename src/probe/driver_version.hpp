// NVIDIA's driver numbers, however they are written.
#pragma once

#include <vector>

#include "core/generations.hpp"
#include "core/version.hpp"
#include "platform/files.hpp"

namespace gpuship::probe {

struct DriverVersion {
    Version number;                  // NVIDIA's public one: 451.82 or 535.104.05
    std::optional<platform::Os> os;  // where the form tells
};

// Finds the version in text as a customer might copy it: "27.21.14.5182" from Device Manager,
// a line of nvidia-smi, a package's name.
std::optional<DriverVersion> parse_driver_version(std::string_view text);

// The CUDA major versions that the driver runs, newest first.
std::vector<int> cuda_majors(const DriverVersion& driver);

// The first driver branch that runs all of a toolkit, its PTX too. Nothing for an unknown one.
std::optional<Version> first_driver_for(int cuda_version);

// The last driver branch for cards of this capability, or 0 while new drivers still support them.
int last_driver_branch(int capability);

// The capability that NVIDIA's PCI device numbers allow at most, for a card that CUDA cannot be
// asked about.
int newest_capability_of(uint32_t pci_device);

}  // namespace gpuship::probe
