// The one error type inside the library. api/barrier.hpp turns it into a status.
#pragma once

#include <gpuship/status.h>

#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "core/text.hpp"

namespace gpuship {

struct Error : std::exception {
    // `cause` is one or more sentences for the end user, without the last full stop.
    Error(gpu_status status_code, std::string cause_text);

    // Advice is worded like the cause; by default it is the remedy's own.
    Error&& with_remedy(int32_t code, std::string advice_text = {}) &&;
    Error&& with_versions(std::string found, std::string needed) &&;
    Error&& with_file(std::string path) &&;
    Error&& with_vendor(std::string call, int32_t code, std::string code_name = {}) &&;
    Error&& with_bytes(uint64_t needed, uint64_t free) &&;
    // The same failure under a better diagnosis, keeping the vendor's call and code.
    [[nodiscard]] Error restated(gpu_status status_code, std::string cause_text) const;

    // The advice as a sentence, with its link.
    [[nodiscard]] std::string remedy_text() const;
    // Cause and remedy, then the operation and the vendor's call.
    [[nodiscard]] std::string message(std::string_view operation = {}) const;
    [[nodiscard]] const char* what() const noexcept override { return cause.c_str(); }

    gpu_status status;
    int32_t remedy;
    std::string cause;
    std::string advice;
    std::string found_version;
    std::string needed_version;
    std::string file;
    std::string vendor_call;
    std::string vendor_code_name;
    int32_t vendor_code = 0;
    uint64_t needed_bytes = 0;
    uint64_t free_bytes = 0;
};

// Why something cannot be used, or nothing if it can.
using Problem = std::optional<Error>;

inline void throw_if(const Problem& problem) {
    if (problem) {
        throw Error(*problem);
    }
}

template <typename Action>
Problem problem_of(Action&& action) {
    try {
        std::forward<Action>(action)();
        return std::nullopt;
    } catch (Error& error) {
        return std::move(error);
    }
}

// Refuses an argument. The message names it as the header does.
template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    throw Error(GPU_ERROR_INVALID_ARGUMENT, cat("Invalid argument: ", parts...));
}

}  // namespace gpuship
