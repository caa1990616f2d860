#include "shape.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <sstream>
#include <string_view>

namespace bench {
namespace {

uint64_t side_bytes(const Shape& shape, bool is_real) {
    const int64_t last = shape.lengths.back();
    const int64_t rows = shape.size() / last * shape.batch();
    const int64_t bins = shape.kind == GPU_FFT_C2C ? last : last / 2 + 1;
    return static_cast<uint64_t>(rows * (is_real ? last : 2 * bins) * (shape.is_double ? 8 : 4));
}

}  // namespace

const char* kind_name(int32_t kind) {
    return std::array{"C2C", "R2C", "C2R"}.at(static_cast<size_t>(kind));
}

Shape Shape::parse(const std::string& text) {
    const auto require = [&](bool is_met) {
        if (!is_met) {
            throw std::runtime_error(text +
                                     " is not a shape of up to 2^26 points, such as c2r:64x64");
        }
    };
    constexpr std::array<std::string_view, 6> prefixes = {
        "c2c:", "r2c:", "c2r:", "z2z:", "d2z:", "z2d:"};
    const auto type = std::ranges::find(prefixes, text.substr(0, 4)) - prefixes.begin();
    require(type < std::ssize(prefixes));
    Shape shape{.lengths = {}, .kind = static_cast<int32_t>(type % 3), .is_double = type >= 3};
    std::istringstream sides(text.substr(4) + "x");
    for (std::string side; std::getline(sides, side, 'x');) {
        int& length = shape.lengths.emplace_back();
        const char* end = side.data() + side.size();
        require(std::from_chars(side.data(), end, length).ptr == end && length > 0);
        require(shape.lengths.size() <= 3 && shape.size() <= points);
    }
    return shape;
}

std::string Shape::name() const {
    std::string text = std::string(is_double ? "Double " : "Float ") + kind_name(kind) + " of ";
    for (size_t axis = 0; axis < lengths.size(); ++axis) {
        text += (axis == 0 ? "" : "x") + std::to_string(lengths[axis]);
    }
    return text;
}

int64_t Shape::size() const {
    return std::accumulate(lengths.begin(), lengths.end(), int64_t{1}, std::multiplies());
}

int Shape::batch() const { return static_cast<int>(points / size()); }

uint64_t Shape::input_bytes() const { return side_bytes(*this, kind == GPU_FFT_R2C); }

uint64_t Shape::output_bytes() const { return side_bytes(*this, kind == GPU_FFT_C2R); }

gpu_fft_desc Shape::desc(uint32_t flags) const {
    auto result = gpuship::sized<gpu_fft_desc>();
    result.flags = flags;
    result.backend = GPU_BACKEND_BUILTIN;
    result.kind = kind;
    result.precision = is_double ? GPU_FLOAT64 : GPU_FLOAT32;
    result.scaling = GPU_FFT_SCALE_NONE;
    std::ranges::copy(lengths, std::begin(result.lengths));
    result.max_batch = batch();
    result.input_memory = result.output_memory = GPU_MEMORY_DEVICE;
    return result;
}

}  // namespace bench
