// Reads one line from the left.
#pragma once

#include <algorithm>
#include <charconv>

#include "fakes/ptx/program.hpp"

namespace fakes::ptx {

struct Cursor {
    std::string_view rest;

    bool take(std::string_view text) {
        const bool is_there = rest.starts_with(text);
        rest.remove_prefix(is_there ? text.size() : 0);
        return is_there;
    }

    void expect(std::string_view text) {
        if (!take(text)) {
            fail("expected \"" + std::string(text) + "\"");
        }
    }

    // Up to the first of `ends`.
    std::string_view word(std::string_view ends) {
        const std::string_view found = rest.substr(0, rest.find_first_of(ends));
        rest.remove_prefix(found.size());
        return found;
    }

    template <typename T>
    T number(T least, T most, int base = 10) {
        T value{};
        const auto [end, error] =
            std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
        if (error != std::errc{} || value < least || value > most) {
            fail("expected a number from " + std::to_string(least) + " to " + std::to_string(most));
        }
        rest.remove_prefix(static_cast<size_t>(end - rest.data()));
        return value;
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw Fault(cause + " at \"" + std::string(rest) + "\"");
    }
};

}  // namespace fakes::ptx
