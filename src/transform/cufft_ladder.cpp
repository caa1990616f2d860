#include "transform/cufft_ladder.hpp"

namespace gpuship::transform {
namespace {

// For a length with a prime factor above 127, cuFFT synchronises the whole CUDA context while it
// plans. That ends every capture of a graph, on any thread, and no call tells whether there is one.
bool planning_ends_captures(std::span<const int64_t> lengths) {
    return std::ranges::any_of(lengths, [](int64_t rest) {
        for (int64_t factor = 2; factor <= 127; ++factor) {
            while (rest % factor == 0) {
                rest /= factor;
            }
        }
        return rest != 1;
    });
}

}  // namespace

CufftLadder::CufftLadder(device::Context& context, const cufft::Shape& shape, int64_t largest_batch)
    : shape_(shape) {
    device::Device& device = context.device();
    // Whatever the length, cuFFT plans on CUDA's default stream.
    if (driver::capture_of(nullptr).is_on() ||
        (planning_ends_captures({shape.lengths.data(), shape.rank}) && device.capture().is_on())) {
        throw Error(GPU_ERROR_UNSUPPORTED,
                    "cuFFT cannot plan this transform while a CUDA graph is being captured");
    }
    // A batch can be split, so one plan need not take the memory that the next will want.
    const uint64_t fair_share = largest_batch == 1 ? UINT64_MAX : device.available_bytes() / 2;
    uint64_t work_bytes = 0;
    for (const int64_t batch : transfer::ladder_batches(largest_batch)) {
        rungs_.push_back({batch, {device, cufft::create()}, context.stream()});
        work_bytes = std::max(work_bytes, cufft::configure(rungs_.back().plan.get(), shape, batch));
        if (work_bytes > fair_share) {
            throw Error(GPU_ERROR_OUT_OF_MEMORY, "cuFFT's work area does not fit the graphics card")
                .with_bytes(work_bytes, fair_share);
        }
    }
    work_area_ = {device, static_cast<int64_t>(work_bytes)};
    for (const Rung& rung : rungs_) {
        if (work_bytes != 0) {
            cufft::set_work_area(rung.plan.get(), work_area_.get());
        }
        cufft::set_stream(rung.plan.get(), rung.stream);
    }
}

void CufftLadder::run(bool inverse, int64_t batch, const std::byte* input, std::byte* output,
                      driver::Stream stream) const {
    transfer::climb(rungs_, batch, [&](const Rung& rung, int64_t first) {
        if (stream != rung.stream) {
            cufft::set_stream(rung.plan.get(), stream);
            rung.stream = stream;
        }
        cufft::execute(rung.plan.get(), shape_, inverse,
                       input + first * shape_.input.distance * shape_.input_type.bytes(),
                       output + first * shape_.output.distance * shape_.output_type.bytes());
    });
}

}  // namespace gpuship::transform
