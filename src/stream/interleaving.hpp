// How a kernel that transforms lines within its blocks reaches interleaved channels.
#pragma once

#include "stream/cutter.hpp"
#include "stream/spec.hpp"
#include "transform/block_transform.hpp"

namespace gpuship::stream {

// The neighbouring channels that a block should take together, so that it moves whole sectors of
// memory. It is 1 if they are planar, or so few that the cache does as well.
int64_t channels_together(const Spec& spec);

// The fewest with which a generated kernel is quick: half as many, unless frames are so wide that
// each has a line of the cache nearly to itself.
int64_t least_channels_together(const Spec& spec);

// The fit of the precompiled kernel `stem` with channels_together() lines, or half as many. None if
// lines of `length` are too long for that.
std::optional<transform::Fit> fit_channels(std::string_view stem, int64_t length, const Spec& spec,
                                           int shared_limit);

// Room for a planar copy of some channels' samples.
class PlanarCopy {
public:
    // Of `samples` to each channel at most.
    PlanarCopy(transform::Tables& tables, Element type, int64_t channels, int64_t samples);

    // Copies `count` samples from `first` on, converted, and returns the signal that has them.
    kernels::Signal operator()(const kernels::Signal& signal, int64_t channels, int64_t first,
                               int64_t count, driver::Stream stream) const;

private:
    Packing packing_;
    int64_t pitch_;  // in complex elements
    Cutter cut_;
    std::byte* rows_;
};

}  // namespace gpuship::stream
