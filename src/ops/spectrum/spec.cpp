#include "ops/spectrum/spec.hpp"

#include <cmath>

namespace gpuship::spectrum {
namespace {

void read_window(const gpu_spectrum_desc& desc, Spec& spec) {
    spec.window =
        one_of("desc->window", desc.window,
               {GPU_WINDOW_HANN, GPU_WINDOW_RECTANGULAR, GPU_WINDOW_HAMMING, GPU_WINDOW_BLACKMAN,
                GPU_WINDOW_BLACKMAN_HARRIS, GPU_WINDOW_FLAT_TOP, GPU_WINDOW_BARTLETT,
                GPU_WINDOW_KAISER, GPU_WINDOW_TUKEY, GPU_WINDOW_CUSTOM});
    const int most = spec.window == GPU_WINDOW_KAISER  ? 700
                     : spec.window == GPU_WINDOW_TUKEY ? 1
                                                       : 0;
    if (!(desc.window_parameter >= 0 && desc.window_parameter <= most)) {
        refuse("desc->window_parameter must be ", most == 0 ? "0" : cat("from 0 to ", most),
               " for this window");
    }
    if (spec.window == GPU_WINDOW_KAISER && desc.window_parameter == 0) {
        refuse("GPU_WINDOW_KAISER needs its beta in desc->window_parameter");
    }
    spec.window_parameter = desc.window_parameter == 0 ? 0.5 : desc.window_parameter;
    spec.is_quick = (desc.flags & GPU_SPECTRUM_QUICK) != 0;
    spec.symmetric_window = (desc.flags & GPU_SPECTRUM_SYMMETRIC_WINDOW) != 0;
}

void read_frames(const gpu_spectrum_desc& desc, Spec& spec) {
    constexpr int64_t longest = int64_t{1} << 30;
    spec.frame_length = in_range("desc->frame_length", desc.frame_length, 1, longest);
    spec.hop = or_default("desc->hop", desc.hop, spec.frame_length, max_dimension);
    spec.length = desc.length == 0
                      ? spec.frame_length
                      : in_range("desc->length", desc.length, spec.frame_length, longest);
    spec.average = desc.average == GPU_SPECTRUM_AVERAGE_ALL
                       ? 16 * max_size
                       : or_default("desc->average", desc.average, 1);
    spec.block_samples = in_range("desc->block_samples", desc.block_samples, 0, max_size);
    spec.padding = (desc.flags & GPU_SPECTRUM_CENTER_FRAMES) != 0 ? spec.frame_length / 2 : 0;
    product("desc->channels times desc->length", {spec.input.channels, spec.length, 64});
}

}  // namespace

Spec read_spec(const gpu_spectrum_desc& desc) {
    check_flags("desc->flags", desc.flags,
                GPU_SPECTRUM_CENTER_FRAMES | GPU_SPECTRUM_CENTER_BINS |
                    GPU_SPECTRUM_SYMMETRIC_WINDOW | GPU_SPECTRUM_QUICK);
    in_range("desc->reserved", desc.reserved, 0, 0);
    Spec spec;
    static_cast<stream::Spec&>(spec) = stream::read_shared_fields(desc);
    spec.measure = one_of(
        "desc->output", desc.output,
        {GPU_SPECTRUM_POWER, GPU_SPECTRUM_DECIBELS, GPU_SPECTRUM_MAGNITUDE, GPU_SPECTRUM_COMPLEX});
    spec.scaling =
        one_of("desc->scaling", desc.scaling,
               {GPU_SPECTRUM_SCALE_NONE, GPU_SPECTRUM_SCALE_SPECTRUM, GPU_SPECTRUM_SCALE_DENSITY});
    if (!(desc.sample_rate >= 0) || std::isinf(desc.sample_rate)) {
        refuse("desc->sample_rate must be finite and not negative");
    }
    spec.sample_rate = desc.sample_rate == 0 ? 1 : desc.sample_rate;
    read_window(desc, spec);
    read_frames(desc, spec);
    spec.output.type.value.is_complex = spec.measure == GPU_SPECTRUM_COMPLEX;
    spec.output.width = stream::bins_of(spec.input.type.value, spec.length);
    spec.output_unit = "rows";
    if (spec.average != 1 && spec.measure == GPU_SPECTRUM_COMPLEX) {
        refuse("desc->average is set, but GPU_SPECTRUM_COMPLEX cannot be averaged");
    }
    if ((desc.flags & GPU_SPECTRUM_CENTER_BINS) != 0) {
        if (!spec.input.type.value.is_complex) {
            refuse("desc->flags has GPU_SPECTRUM_CENTER_BINS, but desc->sample_type is real");
        }
        spec.bin_shift = spec.length / 2;
    }
    return spec;
}

Frames frames_of(const Spec& spec, int64_t position, int64_t samples, bool is_end) {
    const auto complete = [&](int64_t count, int64_t zeros) -> int64_t {
        const int64_t spare = count + zeros - spec.frame_length;
        return count == 0 || spare < 0 ? 0 : spare / spec.hop + 1;
    };
    const int64_t before = complete(position, spec.padding);
    const int64_t after = complete(position + in_range("samples", samples, 0, max_size),
                                   spec.padding * (is_end ? 2 : 1));
    return {before * spec.hop - spec.padding - position, after - before, spec.average,
            before % spec.average, is_end};
}

}  // namespace gpuship::spectrum
