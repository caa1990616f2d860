#pragma once

namespace gpuship::nvtx {

// Names a span of the calling thread's time in Nsight. With no profiler it costs a few nanoseconds.
class Range {
public:
    explicit Range(const char* name) noexcept;
    Range(const Range&) = delete;
    Range& operator=(const Range&) = delete;
    ~Range();
};

}  // namespace gpuship::nvtx
