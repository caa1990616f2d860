// What every plan is: a share in its context, and the back end that the router gave it.
#pragma once

#include "plan/backend.hpp"
#include "plan/router.hpp"

namespace gpuship::plan {

// One way to compute an operation, made from its checked descriptor and whatever else it needs.
// An operation lists those on the card in the order of preference, and then the CPU's.
template <typename Made, typename... Arguments>
struct Candidate {
    int32_t backend;   // GPU_BACKEND_*
    uint32_t feature;  // the one that ships the library that it calls, or 0
    std::unique_ptr<Made> (*make)(device::Context&, Arguments...);
};

template <typename Made>
class Routed {
public:
    Routed(const Routed&) = delete;
    Routed& operator=(const Routed&) = delete;

    [[nodiscard]] gpu_plan_info info() const {
        gpu_plan_info result = backend_->info();
        result.fallback = fallback_;
        return result;
    }

protected:
    explicit Routed(std::shared_ptr<device::Context> context) : context_(std::move(context)) {}

    // Queued work may be using the back end. That of a single call uses nothing of it, and such a
    // call must not wait.
    ~Routed() {
        if (backend_ && !is_for_one_call_) {
            context_->finish_quietly();
        }
    }

    // Chooses and makes the back end. The operation has these two beside its Spec:
    //
    //     Workload workload_of(spec)
    //     void usual_call(backend, spec, scratch, is_first, stream)    to race the CPU and the card
    template <typename Candidates, typename Spec, typename... More>
    void choose(const Candidates& candidates, const Spec& spec, More&... more) {
        std::vector<std::unique_ptr<Made>> made(std::size(candidates));
        Choices choices;
        for (const auto& candidate : candidates) {
            choices.all.push_back({candidate.backend, candidate.feature});
        }
        choices.make = [&](size_t index) {
            made[index] = candidates[index].make(*context_, spec, more...);
        };
        choices.call = [&](size_t index, Scratch& scratch, bool is_first) {
            usual_call(*made[index], spec, scratch, is_first, context_->stream());
        };
        const Workload workload = workload_of(spec);
        const Route chosen = route(*context_, spec.backend, workload, choices);
        backend_ = std::move(made[chosen.choice]);
        fallback_ = chosen.fallback;
        is_for_one_call_ = workload.work.sets_up;
    }

    [[nodiscard]] device::Context& context() const { return *context_; }
    [[nodiscard]] Made& backend() const { return *backend_; }
    // Whether a call only queues work, if its buffers are all device memory.
    [[nodiscard]] bool is_on_card() const { return backend_->info().backend != GPU_BACKEND_CPU; }

private:
    std::shared_ptr<device::Context> context_;
    std::unique_ptr<Made> backend_;
    gpu_status fallback_ = GPU_OK;
    bool is_for_one_call_ = false;
};

}  // namespace gpuship::plan
