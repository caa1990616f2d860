#include "loader/driver_start.hpp"

#include <mutex>

#include "bundle/library_set.hpp"
#include "core/immortal.hpp"
#include "core/log.hpp"
#include "loader/options.hpp"
#include "loader/programs.hpp"
#include "platform/process.hpp"
#include "probe/verdict.hpp"

namespace gpuship::loader {
namespace {

// Each optional is set once and then never changes.
struct Started {
    std::mutex mutex;
    std::optional<probe::Summary> isolated;
    std::optional<probe::Facts> facts;
};

// Call it with the lock held.
const probe::Summary& isolated_summary(Started& state, const Options& chosen) {
    if (!state.isolated) {
        if (!platform::is_file(chosen.probe_helper)) {
            throw bundle::missing_file(chosen.probe_helper);
        }
        state.isolated = probe::probe_in_child(chosen.probe_helper, chosen.probe_timeout);
    }
    return *state.isolated;
}

}  // namespace

void check_enabled() {
    const std::string value = platform::environment("GPUSHIP_DISABLE").value_or("");
    if (!value.empty() && value != "0") {
        throw Error(GPU_ERROR_DISABLED,
                    cat("The GPU is turned off by GPUSHIP_DISABLE=", value, " in the environment"));
    }
}

const probe::Facts& driver_facts() {
    const Options& chosen = options();
    check_enabled();
    auto& state = immortal<Started>();
    const std::lock_guard lock(state.mutex);
    if (!state.facts) {
        std::vector<bundle::Program> programs = read_programs();
        if ((chosen.isolate_probe || state.isolated) && isolated_summary(state, chosen).problem) {
            throw_if(probe::with_programs(*state.isolated, programs).problem);
        }
        probe::Facts facts = probe::gather_from_driver();
        facts.programs = std::move(programs);
        if (!facts.library_path.empty()) {
            platform::watch_for_fork();
            platform::watch_for_exit();
            log(GPU_LOG_INFO, "Started the driver ", facts.library_path, " ", facts.driver_version);
        }
        state.facts = std::move(facts);
    }
    return *state.facts;
}

const probe::Facts& working_driver() {
    const probe::Facts& facts = driver_facts();
    throw_if(probe::driver_verdict(facts));
    return facts;
}

probe::Summary run_probe(int32_t mode) {
    const Options& chosen = options();
    check_enabled();
    if (mode == GPU_PROBE_QUICK) {
        probe::Facts facts = probe::gather_from_system();
        facts.programs = read_programs();
        return probe::summarize(facts, probe::quick_verdict(facts));
    }
    if (mode == GPU_PROBE_ISOLATED) {
        auto& state = immortal<Started>();
        const std::lock_guard lock(state.mutex);
        return probe::with_programs(isolated_summary(state, chosen), read_programs());
    }
    const probe::Facts& facts = driver_facts();
    return probe::summarize(facts, probe::full_verdict(facts));
}

}  // namespace gpuship::loader
