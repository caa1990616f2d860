// What the entry points of filters and spectra have in common.
#pragma once

#include "api/barrier.hpp"

namespace gpuship::api {

template <typename Plan, Kind PlanKind>
struct StreamCalls {
    template <typename Work>
    static gpu_status with_plan(const char* operation, const void* plan,
                                const Work& work) noexcept {
        return barrier(operation,
                       [&](Call& call) { work(*call.find<Plan>(plan, PlanKind, "plan")); });
    }

    // `size_of` gives the number for the argument `name`.
    template <typename SizeOf>
    static gpu_status get_size(const char* operation, const void* plan, const char* name,
                               int64_t* size, const SizeOf& size_of) noexcept {
        return with_plan(operation, plan, [&](const Plan& found) {
            int64_t& result = required(name, size);
            result = size_of(found);
        });
    }

    // `work` returns what it produced.
    template <typename Work>
    static gpu_status produce(const char* operation, const void* plan, int64_t* produced,
                              const Work& work) noexcept {
        int64_t count = 0;
        const gpu_status status =
            with_plan(operation, plan, [&](Plan& found) { count = work(found); });
        if (produced != nullptr) {
            *produced = count;
        }
        return status;
    }
};

}  // namespace gpuship::api
