// What an application's own CUDA code needs. A bundle records it, and gpu_options can say the same.
#pragma once

#include "bundle/on_demand.hpp"
#include "core/architectures.hpp"

namespace gpuship::bundle {

struct Program {
    std::string name;                    // empty for that of gpu_options
    int toolkit = 0;                     // as CUDA gives it, such as 12040; 0 if unknown
    std::vector<Architectures> kernels;  // of its separately compiled parts, which must all run
    std::optional<Version> least_driver;
    std::vector<Library> links;  // those that it calls itself, of its toolkit's generation
    // Of those that come in parts, the ones that it calls. A library with none here is needed
    // whole.
    std::vector<const Part*> parts;
    OnDemand on_demand;
    std::vector<std::string> sets;       // those that were bundled for it, such as "12/fft"
    std::vector<std::string> libraries;  // the file names of gpuship's own, of those that it uses

    [[nodiscard]] bool has_needs() const {
        return toolkit != 0 || !kernels.empty() || least_driver;
    }
    // Whether it calls that feature's library, or had the feature bundled, or fetches it.
    [[nodiscard]] bool uses(const Feature& feature) const;
    // Whether it needs that file, if it uses the file's library.
    [[nodiscard]] bool needs(const Part& part) const;
    bool operator==(const Program&) const = default;
};

// Whether any of `programs` needs that file. If none uses its library, that is as for a program
// with no CUDA code of its own.
bool is_needed(const Part& part, std::span<const Program> programs);

// From "12.4" or "12.4.131".
std::optional<int> parse_toolkit(std::string_view text);

std::string record_name(const Program& program);
std::string record_text(const Program& program);

// Those in `root`'s cuda folder, in order of name.
std::vector<Path> find_records(const Path& root);

// Throws as read_manifest() does.
Program read_record(const Path& path);

// Those of `root` that can be read.
std::vector<Program> readable_records(const Path& root);

}  // namespace gpuship::bundle
