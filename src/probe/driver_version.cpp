#include "probe/driver_version.hpp"

#include "core/text.hpp"

namespace gpuship::probe {
namespace {

using platform::Os;

// Branches have had three digits since 2007, which tells them from "CUDA Version: 12.4".
bool is_branch(int number) { return number >= 100 && number <= 999; }

std::optional<DriverVersion> interpret(const Version& version) {
    if (version.size() == 4) {
        // Windows' a.b.c.d: the last digit of c and the four of d are NVIDIA's five.
        const int digits = version[2] % 10 * 10000 + version[3] % 10000;
        if (version[2] < 11 || version[2] > 19 || version[3] > 9999) {
            return std::nullopt;
        }
        const std::string text = cat(digits / 100, digits % 100 < 10 ? ".0" : ".", digits % 100);
        return DriverVersion{Version::parse(text).value_or(version), Os::Windows};
    }
    if (!is_branch(version[0])) {
        return std::nullopt;
    }
    const bool is_linux = version.size() == 3 || version[1] > 99;
    return DriverVersion{version, is_linux ? std::optional(Os::Linux) : std::nullopt};
}

// The first number in `text` that is a driver's and has at least `least_parts` parts.
std::optional<DriverVersion> first_in(std::string_view text, size_t least_parts) {
    constexpr std::string_view digits = "0123456789";
    for (size_t at = text.find_first_of(digits); at != std::string_view::npos;) {
        const size_t end = text.find_first_not_of("0123456789.,", at);
        std::string token(text.substr(at, end - at));
        token.erase(token.find_last_of(digits) + 1);
        std::ranges::replace(token, ',', '.');
        if (const auto version = Version::parse(token); version && version->size() >= least_parts) {
            if (auto driver = interpret(*version)) {
                return driver;
            }
        }
        at = text.find_first_of(digits, end);
    }
    return std::nullopt;
}

}  // namespace

std::optional<DriverVersion> parse_driver_version(std::string_view text) {
    // nvidia-smi gives its own version first, which under WSL is not the driver's.
    const std::string lower = lowercase(text);
    if (const size_t label = lower.find("driver version"); label != std::string::npos) {
        if (auto driver = first_in(text.substr(label), 2)) {
            return driver;
        }
    }
    if (auto driver = first_in(text, 2)) {
        return driver;
    }
    // A bare branch, as in "R580" or "nvidia-driver-535". Card names have three digits too.
    const size_t number = lower.find_first_of("0123456789");
    const std::string_view before = std::string_view(lower).substr(0, number);
    const bool is_bare = before.find_first_not_of(" \t\"'rv") == std::string_view::npos;
    return is_bare || before.find("driver") != std::string_view::npos ? first_in(text, 1)
                                                                      : std::nullopt;
}

std::vector<int> cuda_majors(const DriverVersion& driver) {
    const auto reaches = [&](const char* least) {
        const std::optional<Version> needed = Version::parse(least);
        return needed && (driver.number.size() == 1 ? driver.number[0] >= (*needed)[0]
                                                    : driver.number >= *needed);
    };
    std::vector<int> majors;
    for (const Generation& generation : generations) {
        // Windows' 526 to 528 pass Linux's limit but not their own, and Linux had no such branch.
        const bool as_linux = driver.os == Os::Linux || (!driver.os && driver.number[0] == 525);
        if (reaches(as_linux ? generation.linux_driver : generation.windows_driver)) {
            majors.push_back(generation.cuda);
        }
    }
    return majors;
}

std::optional<Version> first_driver_for(int cuda_version) {
    // From the toolkit's release notes.
    constexpr std::array<std::pair<int, const char*>, 11> branches = {{{12000, "525"},
                                                                       {12010, "530"},
                                                                       {12020, "535"},
                                                                       {12030, "545"},
                                                                       {12040, "550"},
                                                                       {12050, "555"},
                                                                       {12060, "560"},
                                                                       {12080, "570"},
                                                                       {12090, "575"},
                                                                       {13000, "580"},
                                                                       {13010, "590"}}};
    for (const auto& [toolkit, branch] : branches) {
        if (toolkit == cuda_version) {
            return Version::parse(branch);
        }
    }
    return std::nullopt;
}

int last_driver_branch(int capability) {
    return capability < 30 ? 390 : capability < 50 ? 470 : capability < 75 ? 580 : 0;
}

int newest_capability_of(uint32_t pci_device) {
    constexpr uint32_t first_maxwell = 0x1340;
    constexpr uint32_t first_turing = 0x1E00;
    return pci_device == 0 || pci_device >= first_turing ? INT32_MAX
           : pci_device >= first_maxwell                 ? 70
                                                         : 37;
}

}  // namespace gpuship::probe
