// The known answer of a kernel that is no transform comes from its own source, which the host's
// compiler has compiled too. Tests elsewhere show that the source is right; this shows that the
// card's code, and the card, do the same.
#include "generated/modules.hpp"
#include "generated/trials.hpp"
#include "proofs/proofs.hpp"
#include "proofs/record.hpp"
#include "proofs/trial.hpp"

namespace gpuship::proofs {
namespace {

using kernels::TrialArrays;
using kernels::Which;

// A trial as a launch.
template <typename Arguments>
struct Launch {
    Arguments arguments;
    driver::Grid grid;
};

template <typename Arguments>
Launch<Arguments> launch_of(const Arguments& each) {
    return {each, device::grid_for(each.count)};
}

template <typename Arguments>
Launch<Arguments> launch_of(kernels::SweepTrial<Arguments> trial) {
    const driver::Grid grid = device::plan_sweep(trial.arguments.sweep, trial.rows, trial.length,
                                                 false, Arguments::depth);
    return {trial.arguments, grid};
}

template <typename Arguments>
Launch<Arguments> launch_of(const kernels::GridTrial<Arguments>& trial) {
    return {trial.arguments, {trial.blocks, trial.threads, trial.shared_bytes}};
}

// The block of kernels/base/block.hpp. Its threads take each step one after the other.
template <typename Registers, typename Shared>
class HostBlock {
public:
    HostBlock(const driver::Grid& grid, int index)
        : registers_(static_cast<size_t>(grid.threads)),
          shared_(static_cast<size_t>(grid.shared_bytes) / sizeof(Shared)),
          index_(index) {}

    [[nodiscard]] int index() const { return index_; }
    [[nodiscard]] int threads() const { return static_cast<int>(registers_.size()); }

    template <typename Step>
    void each(const Step& step) {
        for (int thread = 0; thread < threads(); ++thread) {
            step(thread, registers_[static_cast<size_t>(thread)]);
        }
    }
    void sync() const {}

    [[nodiscard]] Shared get(int slot) const { return shared_[static_cast<size_t>(slot)]; }
    void put(int slot, Shared value) { shared_[static_cast<size_t>(slot)] = value; }

private:
    std::vector<Registers> registers_;
    std::vector<Shared> shared_;
    int index_;
};

// The host's way to do a kernel's job on some arrays, and the launch that does the same.
struct Twins {
    void (*compute)(const TrialArrays& arrays);
    void (*describe)(const TrialArrays& arrays,
                     const std::function<void(const driver::Grid&, const void*)>& launch);
};

template <typename T>
void describe(const TrialArrays& arrays,
              const std::function<void(const driver::Grid&, const void*)>& launch) {
    const auto job = launch_of(trial_of(Which<T>{}, arrays));
    launch(job.grid, &job.arguments);
}

template <typename T>
constexpr bool has_trial = requires(TrialArrays arrays) {
    trial_of(Which<T>{}, arrays);
};

template <typename Arguments, void (*Work)(const Arguments&, int64_t)>
constexpr Twins twins_of_each() {
    if constexpr (has_trial<Arguments>) {
        return {[](const TrialArrays& arrays) {
                    const Arguments arguments = trial_of(Which<Arguments>{}, arrays);
                    for (int64_t index = 0; index < arguments.count; ++index) {
                        Work(arguments, index);
                    }
                },
                describe<Arguments>};
    } else {
        return {};
    }
}

template <typename Kernel>
constexpr Twins twins_of_block() {
    if constexpr (has_trial<Kernel>) {
        return {[](const TrialArrays& arrays) {
                    const auto job = launch_of(trial_of(Which<Kernel>{}, arrays));
                    for (int index = 0; index < job.grid.blocks; ++index) {
                        HostBlock<typename Kernel::Registers, typename Kernel::Shared> block(
                            job.grid, index);
                        Kernel::run(block, job.arguments);
                    }
                },
                describe<Kernel>};
    } else {
        return {};
    }
}

struct NamedTwins {
    const char* name;
    Twins twins;  // null for a transform, and for the kernel of gpu_available()
};

constexpr auto all_twins = [] {
    using namespace kernels;
#define EACH(name, Arguments, ...) \
    NamedTwins{"gpuship_" #name, twins_of_each<Arguments, __VA_ARGS__>()},
#define BLOCK(name, ...) NamedTwins{"gpuship_" #name, twins_of_block<__VA_ARGS__>()},
#define MODULE(module) GPUSHIP_MODULE_##module(EACH, BLOCK)
    return std::array{GPUSHIP_MODULES(MODULE)};
}();

template <typename Real>
bool twins_agree(device::Context& context, driver::Function function, const Twins& twins) {
    const auto arrays_at = [](Real* first) {
        return TrialArrays{first, first + TrialArrays::size, first + 2 * TrialArrays::size,
                           first + 3 * TrialArrays::size};
    };
    Trial<Real> trial(context, 4 * TrialArrays::size);
    twins.describe(arrays_at(trial.on_card()),
                   [&](const driver::Grid& grid, const void* arguments) {
                       trial.launch(function, grid, arguments);
                   });
    twins.compute(arrays_at(trial.on_host()));
    return trial.card_agrees();
}

}  // namespace

driver::Function proven_step(device::Context& context, const std::string& name) {
    const auto found = std::ranges::find(all_twins, name, &NamedTwins::name);
    if (found == all_twins.end() || found->twins.compute == nullptr) {
        throw std::logic_error(cat("there is no test of the kernel ", name));
    }
    driver::Function function = context.find_kernel(name);
    require_right(context.device().facts(), name, 0, [&] {
        const bool is_double = name.ends_with("_f64") || name.ends_with("_c128");
        return (is_double ? twins_agree<double> : twins_agree<float>)(context, function,
                                                                      found->twins);
    });
    return function;
}

std::vector<const char*> step_names() {
    std::vector<const char*> names;
    for (const NamedTwins& entry : all_twins) {
        if (entry.twins.compute != nullptr) {
            names.push_back(entry.name);
        }
    }
    return names;
}

}  // namespace gpuship::proofs
