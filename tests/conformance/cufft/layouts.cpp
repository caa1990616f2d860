// Buffers and work areas that the seeded sequences do not reach.
#include "conformance/cufft/job.hpp"

using namespace testing;

namespace {

void check_job(gpu_context context, const CufftJob& job, bool in_place,
               Place place = Place::Device) {
    Random random(static_cast<uint64_t>(job.batch));
    const cufftHandle plan = job.plan();
    const CufftBuffers buffers(context, job, in_place, job.usual_direction(), random, place);
    REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), job.usual_direction()));
    REQUIRE_OK(gpu_context_synchronize(context));
    buffers.check();
    REQUIRE_CUFFT(cufftDestroy(plan));
}

}  // namespace

TEST_CASE("cufft: a call in place is right whatever its two layouts are") {
    const auto context = open_like_cufft();
    for (const CufftJob& job : std::vector<CufftJob>{
             // Real rows with no padding, which grow or shrink.
             {CUFFT_R2C, {64}, 9, {{64}, 1, 64}, {{33}, 1, 33}},
             {CUFFT_Z2D, {15}, 9, {{8}, 1, 8}, {{15}, 1, 15}},
             {CUFFT_C2R, {6, 10}, 3, {{6, 6}, 1, 36}, {{6, 10}, 1, 60}},
             // Frames that overlap, a transposition, and strides on both sides.
             {CUFFT_D2Z, {100}, 7, {{100}, 1, 25}, {{51}, 1, 51}},
             {CUFFT_C2C, {30}, 20, {{30}, 1, 30}, {{30}, 20, 1}},
             {CUFFT_R2C, {4, 3, 8}, 2, {{4, 3, 8}, 2, 200}, {{4, 3, 5}, 3, 190}},
         }) {
        check_job(context.get(), job, true);
    }
}

TEST_CASE("cufft: a large batch in place goes in rounds that spare the input of later ones") {
    const auto context = open_like_cufft();
    // Each item is a constant, which is its number, so its spectrum has one bin that is not zero.
    constexpr long long length = 16;
    constexpr long long bins = length / 2 + 1;
    constexpr long long batch = 270'000;
    const cufftHandle forward =
        CufftJob{CUFFT_D2Z, {length}, batch, {{1}, 1, length}, {{1}, 1, bins}}.plan();
    const cufftHandle inverse =
        CufftJob{CUFFT_Z2D, {length}, batch, {{1}, 1, bins}, {{1}, 1, length}}.plan();
    std::vector<double> numbers(2 * bins * batch);
    const uint64_t bytes = numbers.size() * sizeof(double);
    size_t work_bytes = 0;
    REQUIRE_CUFFT(cufftGetSize(forward, &work_bytes));
    CHECK(work_bytes < length * batch * sizeof(double));
    for (size_t index = 0; index < length * batch; ++index) {
        numbers[index] = static_cast<double>(index - index % length) / length;
    }
    const std::vector<double> given = numbers;
    const auto memory = gpuship::device_alloc(context.get(), bytes);
    REQUIRE_OK(gpu_copy_to_device(context.get(), memory.get(), numbers.data(), bytes));
    REQUIRE_CUFFT(cufftXtExec(forward, memory.get(), memory.get(), CUFFT_FORWARD));
    REQUIRE_CUFFT(cufftXtExec(inverse, memory.get(), memory.get(), CUFFT_INVERSE));
    REQUIRE_OK(gpu_copy_to_host(context.get(), numbers.data(), memory.get(), bytes));
    CHECK(std::equal(
        given.begin(), given.begin() + length * batch, numbers.begin(),
        [](double before, double after) { return std::abs(after - length * before) < 1e-3; }));

    // No order of rounds is safe for a transposition.
    const cufftHandle turning =
        CufftJob{CUFFT_Z2Z, {bins}, batch, {{1}, 1, bins}, {{1}, batch, 1}}.plan();
    CHECK_CUFFT(cufftXtExec(turning, memory.get(), memory.get(), CUFFT_FORWARD), NOT_SUPPORTED,
                "a buffer of its own");
    for (const cufftHandle plan : {forward, inverse, turning}) {
        REQUIRE_CUFFT(cufftDestroy(plan));
    }
}

TEST_CASE("cufft: outputs may cross and buffers may be pinned memory") {
    const auto context = open_like_cufft();
    check_job(context.get(), {CUFFT_C2C, {5}, 3, {{5}, 1, 5}, {{5}, 3, 4}}, false);
    check_job(context.get(), {CUFFT_Z2Z, {4, 6}, 2, {{4, 6}, 2, 3}, {{4, 6}, 2, 3}}, true);
    check_job(context.get(), {CUFFT_R2C, {1000}, 3, {}, {}}, false, Place::Pinned);
    check_job(context.get(), {CUFFT_C2R, {12, 20}, 1, {}, {}}, true, Place::Pinned);
}

TEST_CASE("cufft: the output may be the odd elements of the array whose even ones are the input") {
    const auto context = open_like_cufft();
    const cufftHandle plan = CufftJob{CUFFT_C2C, {4}, 1, {{4}, 2, 8}, {{4}, 2, 8}}.plan();
    const Array array(context.get(), Place::Device, GPU_COMPLEX64, Values{1, 9, 2, 9, 1, 9, 2, 9});
    REQUIRE_CUFFT(cufftXtExec(plan, array.data(), array.data(1), CUFFT_FORWARD));
    CHECK(array.read() == Values{1, 6, 2, 0, 1, -2, 2, 0});
    CHECK_CUFFT(cufftXtExec(plan, array.data(), array.data(2), CUFFT_FORWARD), INVALID_VALUE,
                "overlap");
    REQUIRE_CUFFT(cufftDestroy(plan));
}

TEST_CASE("cufft: plans share one work area of the largest size that they ask for") {
    const auto context = open_like_cufft();
    Random random(3);
    const std::vector<CufftJob> jobs = {{CUFFT_D2Z, {10'007}, 2, {}, {}},
                                        {CUFFT_Z2Z, {65536}, 1, {}, {}},
                                        {CUFFT_C2R, {20, 30}, 2, {}, {}},
                                        {CUFFT_C2C, {20011}, 1, {}, {}}};
    std::vector<cufftHandle> plans(jobs.size());
    size_t largest = 0;
    for (size_t index = 0; index < jobs.size(); ++index) {
        REQUIRE_CUFFT(cufftCreate(&plans[index]));
        REQUIRE_CUFFT(cufftSetAutoAllocation(plans[index], 0));
        const size_t bytes = jobs[index].make(plans[index]);
        CHECK(bytes > 0);
        largest = std::max(largest, bytes);
    }
    Array area(context.get(), Place::Device, GPU_FLOAT32, static_cast<int64_t>(largest / 4));
    for (size_t index = 0; index < jobs.size(); ++index) {
        const int direction = jobs[index].usual_direction();
        for (const bool in_place : {false, true}) {
            const CufftBuffers buffers(context.get(), jobs[index], in_place, direction, random);
            CHECK_CUFFT(cufftXtExec(plans[index], buffers.input(), buffers.output(), direction),
                        NO_WORKSPACE, "cufftSetWorkArea");
            REQUIRE_CUFFT(cufftSetWorkArea(plans[index], area.data()));
            buffers.run(plans[index]);
            REQUIRE_CUFFT(cufftSetWorkArea(plans[index], nullptr));
        }
        CHECK_FALSE(area.is_unchanged());
        static_cast<void>(area.read());  // It checks the guard bytes.
        area.write({});
        CHECK_CUFFT(cufftXtSetWorkAreaPolicy(plans[index], CUFFT_WORKAREA_MINIMAL, nullptr),
                    INVALID_SIZE, "cannot do without");
        REQUIRE_CUFFT(cufftDestroy(plans[index]));
    }
    const cufftHandle small = CufftJob{CUFFT_C2C, {4096}, 8, {}, {}}.plan();
    REQUIRE_CUFFT(cufftXtSetWorkAreaPolicy(small, CUFFT_WORKAREA_MINIMAL, nullptr));
    REQUIRE_CUFFT(cufftDestroy(small));
}
