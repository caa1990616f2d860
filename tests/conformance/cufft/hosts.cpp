// gpuship's cuFFT among a program's own contexts, streams and graphs.
#include <future>

#include "conformance/cufft/job.hpp"

using namespace testing;

namespace {

// It has tables, and on any card a work area.
CufftJob odd_job(long long batch = by_machine(1, 3)) {
    return {CUFFT_D2Z, {10'007}, batch, {}, {}};
}

}  // namespace

TEST_CASE("cufft: a plan may come before any other use of CUDA and after a reset") {
    require(0);
    Random random(4);
    for (int turn = 0; turn < 2; ++turn) {
        const cufftHandle plan = odd_job().plan();
        CHECK((current() == nullptr) == (turn == 0));
        {
            // Its context is the primary one, which then stays current as cudart would leave it.
            const GraphHost host;
            const auto context = open_like_cufft();
            CufftBuffers(context.get(), odd_job(), false, CUFFT_FORWARD, random).run(plan);
        }
        REQUIRE_CUDA(cuDevicePrimaryCtxReset, 0);
        CHECK_CUFFT(cufftXtExec(plan, &random, &random, CUFFT_FORWARD), EXEC_FAILED,
                    "reset the graphics card");
        REQUIRE_CUFFT(cufftDestroy(plan));
    }
}

TEST_CASE("cufft: a plan stays in the context that was current when it was made") {
    const GraphHost primary;
    Random random(5);
    CUcontext own = create_own_context();
    const auto context = open_like_cufft();
    CHECK(info_of(context.get()).native_context == own);
    const cufftHandle plan = odd_job().plan();
    const CufftBuffers buffers(context.get(), odd_job(), true, CUFFT_FORWARD, random);
    std::async(std::launch::async, [&] {
        buffers.run(plan);
        CHECK(current() == nullptr);
    }).get();
    CHECK(current() == own);
    REQUIRE_CUFFT(cufftSetStream(plan, primary.stream()));
    CHECK_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD), INVALID_VALUE,
                "another card or CUDA context");
    REQUIRE_CUFFT(cufftDestroy(plan));
}

TEST_CASE("cufft: a stream may be destroyed before its plan is moved or destroyed") {
    const GraphHost host;
    const auto context = host.share_stream();
    Random random(6);
    const cufftHandle plan = odd_job().plan();
    const CufftBuffers buffers(context.get(), odd_job(), false, CUFFT_FORWARD, random);
    for (int turn = 0; turn < 3; ++turn) {
        CUstream stream = nullptr;
        REQUIRE_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
        REQUIRE_CUFFT(cufftSetStream(plan, stream));
        buffers.refill();
        REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD));
        REQUIRE_CUDA(cuStreamSynchronize, stream);
        REQUIRE_CUDA(cuStreamDestroy, stream);
        buffers.check();
    }
    REQUIRE_CUFFT(cufftDestroy(plan));
}

TEST_CASE("cufft: executions on several streams take turns in the plan's work area") {
    const GraphHost first;
    const GraphHost second;
    const auto context = first.share_stream();
    Random random(10);
    const CufftJob job = odd_job(by_machine(1, 200));
    const cufftHandle plan = job.plan();
    size_t work_bytes = 0;
    REQUIRE_CUFFT(cufftGetSize(plan, &work_bytes));
    REQUIRE(work_bytes > 0);
    const CufftBuffers one(context.get(), job, false, CUFFT_FORWARD, random);
    const CufftBuffers other(context.get(), job, false, CUFFT_FORWARD, random);
    for (int turn = 0; turn < by_machine(1, 20); ++turn) {
        REQUIRE_CUFFT(cufftSetStream(plan, first.stream()));
        REQUIRE_CUFFT(cufftXtExec(plan, one.input(), one.output(), CUFFT_FORWARD));
        REQUIRE_CUFFT(cufftSetStream(plan, second.stream()));
        REQUIRE_CUFFT(cufftXtExec(plan, other.input(), other.output(), CUFFT_FORWARD));
    }
    REQUIRE_CUDA(cuStreamSynchronize, second.stream());
    REQUIRE_CUDA(cuStreamQuery, first.stream());
    one.check();
    other.check();
    REQUIRE_CUFFT(cufftDestroy(plan));
}

TEST_CASE("alone: cufft: a work area may take memory that a pool of the program's is keeping") {
    const GraphHost host;
#ifdef _WIN32
    skip("the test driver for Windows has no memory pools");
#endif
    if (!on_real_gpu()) {
        skip("the stand-in has no memory pools");
    }
    const CufftJob job{CUFFT_Z2Z, {65536}, 256, {}, {}};
    REQUIRE_CUFFT(cufftDestroy(job.plan()));
    CUmemoryPool pool = nullptr;
    cuuint64_t threshold = UINT64_MAX;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUdeviceptr ballast = 0;
    REQUIRE_CUDA(cuDeviceGetDefaultMemPool, &pool, 0);
    REQUIRE_CUDA(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
    REQUIRE_CUDA(cuMemGetInfo, &free_bytes, &total_bytes);
    REQUIRE_CUDA(cuMemAllocAsync, &ballast, free_bytes - (size_t{128} << 20U), host.stream());
    REQUIRE_CUDA(cuMemFreeAsync, ballast, host.stream());
    REQUIRE_CUDA(cuStreamSynchronize, host.stream());
    REQUIRE_CUDA(cuMemGetInfo, &free_bytes, &total_bytes);
    cufftHandle plan = 0;
    REQUIRE_CUFFT(cufftCreate(&plan));
    CHECK(job.make(plan) > free_bytes);
    REQUIRE_CUFFT(cufftDestroy(plan));
}

TEST_CASE("cufft: a plan may be destroyed while its work is queued") {
    const auto context = open_like_cufft();
    if (!on_real_gpu()) {
        skip("the stand-in frees memory without waiting for the work that uses it");
    }
    Random random(7);
    const CufftJob job{CUFFT_Z2Z, {100'003}, 4, {}, {}};
    const CufftBuffers buffers(context.get(), job, false, CUFFT_FORWARD, random);
    const cufftHandle plan = job.plan();
    for (int turn = 0; turn < 50; ++turn) {
        REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD));
    }
    REQUIRE_CUFFT(cufftDestroy(plan));
    const Array reuse(context.get(), Place::Device, GPU_FLOAT64, 1 << 21);
    buffers.check();
}

TEST_CASE("cufft: a plan is made and run during a capture and its graph replays") {
    GraphHost host;
    const auto context = host.share_stream();
    Random random(8);
    const Array area(context.get(), Place::Device, GPU_FLOAT32, 1 << 18);
    for (const bool in_place : {false, true}) {
        const CufftBuffers buffers(context.get(), odd_job(), in_place, CUFFT_FORWARD, random);
        cufftHandle plan = 0;
        host.capture([&] {
            REQUIRE_CUFFT(cufftCreate(&plan));
            REQUIRE_CUFFT(cufftSetAutoAllocation(plan, 0));
            CHECK(odd_job().make(plan) <= area.bytes());
            REQUIRE_CUFFT(cufftSetWorkArea(plan, area.data()));
            REQUIRE_CUFFT(cufftSetStream(plan, host.stream()));
            REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD));
        });
        CHECK(buffers.is_unchanged());
        for (int turn = 0; turn < 2; ++turn) {
            buffers.refill();
            host.replay();
            buffers.check();
        }
        REQUIRE_CUFFT(cufftDestroy(plan));
    }
}

TEST_CASE("cufft: the per-thread stream is that of the thread that executes") {
    const GraphHost host;
    Random random(9);
    const auto context = host.share_stream();
    const cufftHandle plan = odd_job().plan();
    const CufftBuffers buffers(context.get(), odd_job(), false, CUFFT_FORWARD, random);
    REQUIRE_CUFFT(cufftSetStream(plan, CU_STREAM_PER_THREAD));
    std::async(std::launch::async, [&] {
        const GraphHost other;
        CUgraph graph = nullptr;
        size_t nodes = 0;
        REQUIRE_CUDA(cuStreamBeginCapture, CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL);
        REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD));
        REQUIRE_CUDA(cuStreamEndCapture, CU_STREAM_PER_THREAD, &graph);
        REQUIRE_CUDA(cuGraphGetNodes, graph, nullptr, &nodes);
        CHECK(nodes > 0);
        REQUIRE_CUDA(cuGraphDestroy, graph);
    }).get();
    CHECK(buffers.is_unchanged());
    REQUIRE_CUFFT(cufftXtExec(plan, buffers.input(), buffers.output(), CUFFT_FORWARD));
    REQUIRE_CUDA(cuStreamSynchronize, CU_STREAM_PER_THREAD);
    buffers.check();
    REQUIRE_CUFFT(cufftDestroy(plan));
}
