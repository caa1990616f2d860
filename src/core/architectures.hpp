// The cards that some GPU code was compiled for, and CUDA's rules for where it runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuship {

struct Architectures {
    struct Code {
        // NOLINTNEXTLINE(google-explicit-constructor): a list of capabilities is a list of codes
        Code(int number, char letter = '\0') : capability(number), suffix(letter) {}

        // "8.6" or "9.0a"
        [[nodiscard]] std::string text() const;
        bool operator==(const Code&) const = default;

        int capability;
        char suffix;  // 'a' for that capability alone, 'f' for its family, or zero
    };

    // CMake's CUDA_ARCHITECTURES, such as "52-real;61;90a-virtual", or nvcc's "sm_52,compute_61".
    // Refuses anything else, as the argument `name`.
    static Architectures parse(std::string_view name, std::string_view text);

    // In a form that parse() reads.
    [[nodiscard]] std::string text() const;

    [[nodiscard]] bool machine_code_runs_on(int capability) const;
    // If the driver is as new as the toolkit that made it.
    [[nodiscard]] bool ptx_runs_on(int capability) const;
    [[nodiscard]] bool run_on(int capability) const {
        return machine_code_runs_on(capability) || ptx_runs_on(capability);
    }
    [[nodiscard]] int oldest() const;

    bool operator==(const Architectures&) const = default;

    std::vector<Code> machine_code;
    std::vector<Code> ptx;
};

// "machine code for 5.2 6.1 and no PTX"
std::string describe(const Architectures& architectures);

}  // namespace gpuship
