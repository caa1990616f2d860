// The subcommands of `gpuship`. Each returns its exit code.
#pragma once

#include <string>
#include <vector>

namespace gpuship::cli {

enum ExitCode : int { yes = 0, no = 1, wrong_usage = 2 };

struct CheckOptions {
    std::string folder;
    bool json = false;
    bool isolate = false;
};

ExitCode doctor(const CheckOptions& options);
ExitCode selftest(const CheckOptions& options);

struct DriverOptions {
    std::vector<std::string> version;  // its words, since a pasted line may come unquoted
    std::string capability;
    bool json = false;
};

ExitCode explain_driver(const DriverOptions& options);

struct BundleOptions {
    std::vector<std::string> sources;
    std::vector<std::string> features;
    std::string target;
};

ExitCode make_bundle(const BundleOptions& options);

// Prints `message` as the command's complaint.
ExitCode complain(ExitCode code, const std::string& message);

}  // namespace gpuship::cli
