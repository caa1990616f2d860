// Assertions about statuses and messages.
#pragma once

#include <doctest/doctest.h>

#include <gpuship/gpuship.hpp>
#include <string>
#include <vector>

namespace testing {

using gpuship::sized;
using Words = std::vector<std::string>;

// Ends the process with the code that CTest reports as skipped.
[[noreturn]] void skip(const std::string& reason);

gpu_error_info last_error();

// "" if `status` is `expected` and its message has all of `words`; else what is wrong.
std::string difference(gpu_status status, gpu_status expected, const Words& words = {});
std::string missing_words(const std::string& text, const Words& words);

// gpu_available()'s answer as a status.
gpu_status availability();

}  // namespace testing

#define REQUIRE_OK(...) REQUIRE(::testing::difference((__VA_ARGS__), GPU_OK) == "")
// The rest of the arguments are words that the message must have.
#define CHECK_FAILS(call, name, ...) \
    CHECK(::testing::difference(call, GPU_ERROR_##name, {__VA_ARGS__}) == "")
#define CHECK_REFUSED(call, ...) CHECK_FAILS(call, INVALID_ARGUMENT, __VA_ARGS__)
#define CHECK_SAYS(text, ...) CHECK(::testing::missing_words(text, {__VA_ARGS__}) == "")
