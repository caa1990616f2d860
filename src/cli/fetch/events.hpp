// What `gpuship fetch` tells of its work: to a person, or as JSON lines to a program.
// docs/fetching.md has the keys.
#pragma once

#include "bundle/on_demand.hpp"

namespace gpuship::cli {

class Events {
public:
    explicit Events(bool as_json) : as_json_(as_json) {}

    // For another gpuship, which is changing the same folder.
    void waiting() const;
    void plan(int cuda, const platform::Path& folder, std::span<const bundle::Package> packages,
              uint64_t download_bytes, uint64_t disk_bytes) const;
    // It may be called for each block, and tells only of steps that are worth it.
    void progress(const char* step, const std::string& name, uint64_t done, uint64_t total);
    void done(const std::string& message);
    void failed(const char* reason, const Error& error);

private:
    void end_line();

    bool as_json_;
    std::string last_step_;
    bool is_line_open_ = false;
};

}  // namespace gpuship::cli
