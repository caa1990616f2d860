// The spectrum of a real signal, of which only bins 0 to length / 2 are stored. The others are
// their conjugates.
#pragma once

#include "codegen/number.hpp"

namespace gpuship::codegen {

class MirroredBin {
public:
    // `bin` is below `length`.
    MirroredBin(const Index& bin, const Index& length, Type type)
        : bin_(bin), length_(length), type_(type) {}

    [[nodiscard]] Index stored() const { return least_of(bin_, length_ - bin_); }
    [[nodiscard]] Condition is_upper() const { return length_ < bin_ * 2; }

    // From the bin's value to the stored one, or back.
    [[nodiscard]] Complex mirrored(const Complex& value) const {
        return {value.re, select(is_upper(), -value.im, value.im, type_)};
    }
    // As in NumPy, the imaginary parts at DC and Nyquist count for nothing.
    [[nodiscard]] Complex cleaned(const Complex& value, bool has_nyquist) const {
        return {value.re, select(is_real(has_nyquist), 0, value.im, type_)};
    }
    // The same, and doubled where its mirror image adds as much to the real part of a sample.
    [[nodiscard]] Complex with_mirror_image(const Complex& value, bool has_nyquist) const {
        return {select(is_real(has_nyquist), value.re, value.re * 2, type_),
                cleaned(value, has_nyquist).im * 2};
    }

    // Where the lowest digit, of this radix, is 0 or half of it, the mirror image has the same.
    // So a transform that keeps only half of that digit computes such bins twice.
    [[nodiscard]] Condition is_repeated(const Index& lowest_digit, int64_t radix) const {
        return is_upper() & ((lowest_digit < 1) | (Index(radix - 1) < lowest_digit * 2));
    }

private:
    [[nodiscard]] Condition is_real(bool has_nyquist) const {
        return (bin_ < 1) | (has_nyquist ? equal(bin_ * 2, length_) : false);
    }

    Index bin_;
    Index length_;
    Type type_;
};

}  // namespace gpuship::codegen
