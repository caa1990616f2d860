// Getting a pinned package from a simple Python index (PEP 503).
#pragma once

#include <chrono>

#include "cli/fetch/events.hpp"

namespace gpuship::cli {

struct Index {
    std::string url;
    std::chrono::seconds patience{};
};

// Downloads into a folder where an earlier run may have left a start.
class Downloads {
public:
    Downloads(platform::Path folder, std::vector<bundle::Package> packages);

    [[nodiscard]] platform::Path path_of(const bundle::Package& package) const;
    [[nodiscard]] uint64_t bytes_left() const;

    // Returns when each file has its package's size and SHA-256. Throws platform::HttpError, or
    // GPU_ERROR_LIBRARY_DAMAGED for wrong bytes, which are deleted.
    void complete(const Index& index, Events& events) const;

private:
    [[nodiscard]] uint64_t bytes_of(const bundle::Package& package) const;
    [[nodiscard]] bool is_right(const bundle::Package& package) const;
    void resume(const bundle::Package& package, const std::string& url, const Index& index,
                Events& events) const;
    void transfer(const bundle::Package& package, const std::string& url, const Index& index,
                  Events& events) const;

    platform::Path folder_;
    std::vector<bundle::Package> packages_;
    uint64_t total_ = 0;
};

}  // namespace gpuship::cli
