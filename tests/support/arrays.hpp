// Buffers that notice what was done to them, and random data to put in them.
#pragma once

#include <random>

#include "support/checks.hpp"
#include "support/dft.hpp"

namespace testing {

using Values = std::vector<Exact>;

bool is_complex(int32_t type);
bool is_double(int32_t type);
int32_t type_of(bool wide, bool complex);
uint64_t size_of(int32_t type);

// Seeded, and the same with every C++ library.
class Random {
public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    // From `least` to `most`, both included.
    int64_t between(int64_t least, int64_t most);
    bool chance(int percent) { return between(0, 99) < percent; }
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[between(0, std::ssize(choices) - 1)];
    }
    // From -1 to 1, and exact in `type`.
    Values values(int64_t count, int32_t type);

private:
    std::mt19937_64 engine_;
};

enum class Place { Host, Pinned, Device };

int32_t memory_of(Place place);
Place random_place(Random& random);

// It starts out as NaNs of a known pattern, between guard bytes of the same.
class Array {
public:
    Array(gpu_context context, Place place, int32_t type, int64_t count);
    Array(gpu_context context, Place place, int32_t type, const Values& values);

    [[nodiscard]] void* data(int64_t element = 0) const;
    [[nodiscard]] uint64_t bytes() const { return bytes_; }

    // Elements that are NaN in `values` get the pattern.
    void write(const Values& values);
    // As another type if one is given. Also checks the guard bytes.
    [[nodiscard]] Values read(int32_t type = 0) const;
    // Whether every byte is as write() left it.
    [[nodiscard]] bool is_unchanged() const { return raw() == written_; }
    [[nodiscard]] std::vector<unsigned char> raw() const;

private:
    gpu_context context_;
    Place place_;
    int32_t type_;
    uint64_t bytes_;
    std::vector<unsigned char> written_;
    std::vector<unsigned char> pageable_;
    gpuship::Memory memory_;
};

// A value that marks an element which must not be read, or must not have been written.
Exact gap();

// The relative L2 error. It is infinite if the sizes differ, if `found` has a NaN where `expected`
// has a number, or if it has a number where `expected` has a gap.
double relative_error(const Values& found, const Values& expected);

// The project's limit for FFTs and filters.
inline double tolerance(int32_t type) { return is_double(type) ? 1e-14 : 1e-6; }

}  // namespace testing
