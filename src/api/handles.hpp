// A handle is a number that is never given out twice, so a stale one is always noticed.
#pragma once

#include <memory>

#include "runtime/context.hpp"

namespace gpuship::api {

enum class Kind {
    Context,
    Event,
    FftPlan,
    GemmPlan,
    ConvPlan,
    FilterPlan,
    Allocation,
    Registration
};

struct Entry {
    Kind kind{};
    // In this order, so that an object ends before the context that it needs.
    std::shared_ptr<runtime::Context> context;
    std::shared_ptr<void> object;
};

// Makes up a handle for `entry`.
void* add_handle(Entry entry);

// Memory is known by its own address.
void add_address(void* address, Entry entry);

// Both refuse the argument `name` unless `handle` is live and of that kind.
Entry find_handle(const void* handle, Kind kind, const char* name);
Entry remove_handle(const void* handle, Kind kind, const char* name);

}  // namespace gpuship::api
