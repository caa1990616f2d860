// A batch of FFTs of about 2^26 points, and the seeded samples of them that `lengths` times.
#pragma once

#include <gpuship/gpuship.hpp>
#include <string>
#include <vector>

namespace bench {

constexpr int64_t points = int64_t{1} << 26;

struct Shape {
    std::vector<int> lengths;  // slowest first
    int32_t kind = GPU_FFT_C2C;
    bool is_double = false;

    // Reads text such as c2c:1000, c2r:64x64 or d2z:30.
    static Shape parse(const std::string& text);

    [[nodiscard]] std::string name() const;
    [[nodiscard]] int64_t size() const;
    [[nodiscard]] int batch() const;
    // Of the whole batch, packed.
    [[nodiscard]] uint64_t input_bytes() const;
    [[nodiscard]] uint64_t output_bytes() const;
    // For the built-in kernels, on device memory and with no scaling.
    [[nodiscard]] gpu_fft_desc desc(uint32_t flags = 0) const;
};

const char* kind_name(int32_t kind);

struct Samples {
    std::vector<Shape> smooth;  // float, up to 12,000, with prime factors up to 31
    std::vector<Shape> any;     // float, up to 2^22, and of two and three dimensions
    std::vector<Shape> doubles;
};

// Keeps one shape in `every` of each sample.
Samples draw_samples(uint32_t seed, size_t every);

}  // namespace bench
