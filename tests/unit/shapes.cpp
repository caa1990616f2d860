#include <numeric>

#include "core/text.hpp"
#include "gemm/tiling.hpp"
#include "runtime/pieces.hpp"
#include "support/checks.hpp"

using namespace gpuship;

TEST_CASE("any batch is a short climb that starts real items on even numbers") {
    struct Rung {
        int64_t batch;
    };
    for (const int64_t largest : {1, 2, 6, 64, 1000}) {
        std::vector<Rung> rungs;
        std::ranges::transform(runtime::ladder_batches(largest), std::back_inserter(rungs),
                               [](int64_t batch) { return Rung{batch}; });
        for (int64_t batch = 0; batch <= largest; ++batch) {
            int64_t covered = 0;
            int steps = 0;
            runtime::climb(rungs, batch, [&](const Rung& rung, int64_t first) {
                CHECK((first == covered && first % 2 == 0));
                covered += rung.batch;
                ++steps;
            });
            CHECK(covered == batch);
            CHECK(steps <= (batch == largest ? 1 : 14));
        }
    }
}

TEST_CASE("a large host product keeps one input on the card and streams the rest") {
    auto desc = sized<gpu_gemm_desc>();
    desc.type = GPU_FLOAT64;
    desc.m = desc.n = desc.k = 6000;
    const gemm::Spec spec = gemm::read_spec(desc);
    CHECK(gemm::choose_tile(spec, int64_t{4} << 30, INT64_MAX) == gemm::Sizes{1, 6000, 512, 6000});
    for (const int64_t memory : {1'000'000, 100'000'000}) {
        const auto needs = gemm::lane_needs(spec, gemm::choose_tile(spec, memory, INT64_MAX), 3);
        CHECK(std::accumulate(needs.begin(), needs.end(), int64_t{0}, [](int64_t sum, auto need) {
                  return sum + need.bytes * need.slots;
              }) <= memory);
    }
    const gemm::Sizes brief = gemm::choose_tile(spec, INT64_MAX, 10'000'000'000);
    CHECK(2 * brief.m * brief.n * brief.k <= 10'000'000'000);
}

TEST_CASE("text is cut between characters") {
    std::array<char, 5> field{};
    copy_text(field, "ab\xE9\x9F\xB3");
    CHECK(std::string(field.data()) == "ab");
    CHECK(plain_text("a\xE9\x9F\xB3\xF0\x9F\x8E\xB5") == "a\xE9\x9F\xB3\xF0\x9F\x8E\xB5");
    CHECK(plain_text("\xE9\x9F") == "\xEF\xBF\xBD\xEF\xBF\xBD");
}
