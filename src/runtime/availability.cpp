#include "runtime/availability.hpp"

#include <chrono>

#include "core/immortal.hpp"
#include "core/status.hpp"
#include "kernels/known_answer.hpp"
#include "loader/direct_use.hpp"
#include "loader/libraries.hpp"
#include "runtime/flow.hpp"

namespace gpuship::runtime {
namespace {

// Its context ends with it, so a caller who only asked keeps no GPU memory.
void run_known_answer() {
    std::array<uint64_t, 300> values{};
    const auto count = static_cast<int64_t>(values.size());
    const auto seed =
        static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    const std::shared_ptr<Context> context = Context::open({});
    context->plan(0, [&] {
        const auto kernel = context->kernel<kernels::KnownAnswerArguments>("known_answer", {});
        const DeviceMemory memory(context->device(), sizeof values);
        context->reserve_staging(sizeof values);
        kernel({count, reinterpret_cast<uint64_t*>(memory.get()), seed}, context->stream());
        Flow flow(*context);
        flow.download({reinterpret_cast<std::byte*>(values.data()), Strided::flat(count, 8),
                       Memory::Host, false},
                      memory.get());
        flow.finish();
    });
    for (int64_t index = 0; index < count; ++index) {
        if (values.at(static_cast<size_t>(index)) != kernels::known_value(seed, index)) {
            throw Error(GPU_ERROR_WRONG_RESULT, cat("The ", context->device().facts().name,
                                                    " gave a wrong answer to a simple test"));
        }
    }
}

struct Answer {
    std::mutex mutex;
    std::optional<uint64_t> losses;  // when it was given; a later loss calls for a new one
    Problem problem;
};

}  // namespace

void require_working_card() {
    loader::selection();  // GPUSHIP_DISABLE and the driver's verdict come before any remembered
                          // answer
    auto& answer = immortal<Answer>();
    const std::lock_guard lock(answer.mutex);
    if (const uint64_t losses = Device::losses(); answer.losses != losses) {
        answer.losses.reset();
        answer.problem = problem_of(run_known_answer);
        // A lost card comes back if the host resets it.
        const bool may_change = answer.problem && (is_transient(answer.problem->status) ||
                                                   answer.problem->status == GPU_ERROR_DEVICE_LOST);
        if (!may_change) {
            answer.losses = losses;
        }
    }
    throw_if(answer.problem);
}

void require_available() {
    require_working_card();
    loader::require_links();
    const loader::Selection& chosen = loader::selection();
    for (const bundle::Feature& feature : bundle::features()) {
        if ((chosen.target.required_features & feature.bit) != 0) {
            loader::require_feature(feature, *chosen.device);
        }
    }
}

void require_available(const bundle::Feature& feature) {
    require_working_card();
    loader::require_feature(feature, *loader::selection().device);
}

}  // namespace gpuship::runtime
