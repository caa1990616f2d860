// `gpuship driver`: what a customer's driver version means.
#include "cli/commands.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "platform/console.hpp"
#include "probe/driver_version.hpp"

namespace gpuship::cli {
namespace {

using platform::Os;
using probe::DriverVersion;

// "6.1", "6,1", "61" or "sm_61".
std::optional<int> parse_capability(std::string text) {
    text = lowercase(text);
    text.erase(0, text.starts_with("sm_") ? 3 : 0);
    std::ranges::replace(text, ',', '.');
    const std::optional<Version> version = Version::parse(text);
    if (!version || version->size() > 2 || (*version)[0] > 999 || (*version)[1] > 9) {
        return std::nullopt;
    }
    const bool is_joined = version->size() == 1 && (*version)[0] >= 20;
    const int capability = is_joined ? (*version)[0] : 10 * (*version)[0] + (*version)[1];
    return capability >= 10 ? std::optional(capability) : std::nullopt;
}

std::string least_driver(const Generation& generation, const DriverVersion& driver) {
    const std::string windows = generation.windows_driver;
    if (driver.os) {
        return driver.os == Os::Linux ? generation.linux_driver : windows;
    }
    return windows == generation.linux_driver
               ? windows
               : cat(windows, " (on Linux, ", generation.linux_driver, ")");
}

// Why a generation does not run, or "" if it does.
std::string obstacle(const Generation& generation, const DriverVersion& driver,
                     std::optional<int> capability) {
    if (capability && *capability < generation.least_capability) {
        return cat("needs a card of compute capability ",
                   capability_text(generation.least_capability), " or newer, whatever the driver");
    }
    if (const int last = probe::last_driver_branch(capability.value_or(INT32_MAX));
        last != 0 && driver.number[0] >= last + 10) {
        return cat("needs a driver no newer than ", last, " on this card");
    }
    if (std::ranges::count(probe::cuda_majors(driver), generation.cuda) == 0) {
        return cat("needs driver ", least_driver(generation, driver), " or newer");
    }
    return {};
}

}  // namespace

ExitCode explain_driver(const DriverOptions& options) {
    const std::string given = join(options.version, " ");
    const std::optional<DriverVersion> version = probe::parse_driver_version(given);
    if (!version) {
        return complain(wrong_usage, cat("there is no NVIDIA driver version in \"", given,
                                         "\"; one looks like 551.86, 535.104.05 or 31.0.15.5186"));
    }
    const std::optional<int> capability = parse_capability(options.capability);
    if (!capability && !options.capability.empty()) {
        return complain(wrong_usage, cat("--cc takes a compute capability such as 6.1, not \"",
                                         options.capability, "\""));
    }

    Json json = {{"version", version->number.text()}, {"cuda", Json::array()}};
    std::string text = cat(
        "NVIDIA driver ", version->number.text(),
        capability ? " on a card of compute capability " + capability_text(*capability) : "", "\n");
    for (size_t index = generations.size(); index-- > 0;) {
        const Generation& generation = generations.at(index);
        const std::string reason = obstacle(generation, *version, capability);
        text += cat("  CUDA ", generation.cuda, ": ", reason.empty() ? "runs" : reason, "\n");
        reason.empty()
            ? json["cuda"].push_back(generation.cuda)
            : json["cannot_run"].push_back({{"cuda", generation.cuda}, {"reason", reason}});
    }
    if (!json.contains("cannot_run")) {
        json["cannot_run"] = Json::array();
    }
    platform::print(stdout, options.json ? json.dump(2) + "\n" : text);
    return json["cuda"].empty() ? no : yes;
}

}  // namespace gpuship::cli
