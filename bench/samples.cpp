// Lengths are drawn from a seed, so that the kernels cannot be tuned for the ones that are timed.
#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

#include "shape.hpp"

namespace bench {
namespace {

using Family = bool (*)(int length);

constexpr std::array kinds = {GPU_FFT_C2C, GPU_FFT_R2C, GPU_FFT_C2R};

bool is_any(int /*length*/) { return true; }

template <int largest>
bool has_factors_up_to(int length) {
    for (int factor = 2; factor <= largest; ++factor) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

bool is_prime(int length) {
    for (int factor = 2; factor * factor <= length; ++factor) {
        if (length % factor == 0) {
            return false;
        }
    }
    return true;
}

bool is_image_side(int length) {
    return length % 8 == 0 && has_factors_up_to<5>(length) && !has_factors_up_to<2>(length);
}

// The length of `family` that is nearest to a log-uniform draw, and not among those `taken`.
int draw(std::mt19937& engine, int least, int most, Family family,
         const std::set<int>& taken = {}) {
    const double fraction = std::ldexp(static_cast<double>(engine()), -32);
    const auto aim = static_cast<int>(std::lround(least * std::pow(1.0 * most / least, fraction)));
    for (int distance = 0; distance <= most; ++distance) {
        for (const int length : {aim - distance, aim + distance}) {
            if (length >= least && length <= most && family(length) && !taken.contains(length)) {
                return length;
            }
        }
    }
    throw std::logic_error("no length is left to draw");
}

std::vector<Shape> draw_smooth(std::mt19937& engine) {
    std::vector<Shape> shapes;
    for (std::set<int> taken; taken.size() < 60;) {
        const int length = draw(engine, 2, 12'000, has_factors_up_to<31>, taken);
        taken.insert(length);
        for (const int32_t kind : kinds) {
            shapes.push_back({{length}, kind});
        }
    }
    return shapes;
}

std::vector<Shape> draw_any(std::mt19937& engine, size_t count, bool is_double) {
    constexpr std::array<Family, 4> families = {is_any, is_prime, has_factors_up_to<7>,
                                                has_factors_up_to<127>};
    std::vector<Shape> shapes;
    std::set<int> taken;
    for (size_t turn = 0; turn < count; ++turn) {
        const int length = draw(engine, 2, 1 << 22, families.at(turn % 4), taken);
        taken.insert(length);
        shapes.push_back({{length}, kinds.at(turn % 3), is_double});
    }
    return shapes;
}

void add_planes_and_volumes(std::mt19937& engine, std::vector<Shape>& shapes) {
    constexpr std::array<Family, 3> families = {has_factors_up_to<2>, is_image_side, is_any};
    for (size_t turn = 0; turn < 10; ++turn) {
        // The first nine turns pair each family with each kind.
        const Family family = families.at((turn + turn / 3) % 3);
        const bool is_plane = turn % 2 == 0;
        std::vector<int> sides(is_plane ? 2 : 3);
        std::ranges::generate(sides, [&] {
            return is_plane ? draw(engine, 32, 4096, family) : draw(engine, 16, 256, family);
        });
        shapes.push_back({sides, kinds.at(turn % 3)});
    }
}

}  // namespace

Samples draw_samples(uint32_t seed, size_t every) {
    std::mt19937 engine(seed);
    Samples samples{.smooth = draw_smooth(engine),
                    .any = draw_any(engine, 60, false),
                    .doubles = draw_any(engine, 30, true)};
    add_planes_and_volumes(engine, samples.any);
    for (std::vector<Shape>* shapes : {&samples.smooth, &samples.any, &samples.doubles}) {
        // A fixed step would fall in with the turns of kinds or families.
        std::ranges::shuffle(*shapes, engine);
        shapes->resize((shapes->size() + every - 1) / every);
        std::ranges::sort(*shapes, {}, [](const Shape& shape) {
            return std::tuple(shape.lengths.size(), shape.size(), shape.kind);
        });
    }
    return samples;
}

}  // namespace bench
