// What a block has to transform, and the choices that say how. schedule_model.hpp makes them.
#pragma once

#include <boost/container/static_vector.hpp>

#include "codegen/program.hpp"

namespace gpuship::codegen {

enum class Kind {
    Plain,        // complex to complex
    RealForward,  // samples to bins 0 to length / 2
    RealInverse,  // and back, unscaled
    Convolution   // a complex transform, a product with a response, and the inverse transform
};

// How the lines of the source or of the target lie in memory.
struct Side {
    int element_bytes = 8;
    // The lines that lie side by side as columns, or 1 if the elements of a line do.
    int64_t columns = 1;
    int64_t alignment = 128;  // in bytes, that all rows or all groups of columns have
    bool may_stage = true;    // whether it may be swept in order through shared memory
};

struct Job {
    Kind kind = Kind::Plain;
    bool is_double = false;
    int64_t length = 1;
    int64_t row_length = 0;  // if not 0, a line is an array of such rows, transformed both ways
    Side source;
    Side target;
    int twists = 0;      // the times that a line is multiplied by twiddles between passes
    int extra_work = 0;  // instructions for each point, in reading and writing it
    int64_t lines = 1;   // in the largest launch

    [[nodiscard]] bool is_real() const {
        return kind == Kind::RealForward || kind == Kind::RealInverse;
    }
    [[nodiscard]] int64_t bins() const { return is_real() ? length / 2 + 1 : length; }
    [[nodiscard]] int64_t inputs() const { return kind == Kind::RealInverse ? bins() : length; }
    [[nodiscard]] int64_t outputs() const { return kind == Kind::RealForward ? bins() : length; }
    [[nodiscard]] int complex_bytes() const { return is_double ? 16 : 8; }
};

// How a real transform becomes a complex one.
enum class Folding {
    None,      // with zeros for imaginary parts
    Halved,    // even and odd samples are the two parts of a line of half the length
    Hermitian  // the first stage keeps only the half of its results that the others do not mirror
};

inline constexpr size_t most_stages = 6;
using Radices = boost::container::static_vector<int, most_stages>;

struct Schedule {
    Folding folding = Folding::None;
    bool is_chirped = false;  // Bluestein's method: the stages are those of a convolution
    Radices radices;
    size_t column_stages = 0;  // the first ones, if a line has rows
    int lines = 1;             // in a block
    BlockShape block;
    int shared_room = 0;  // the bytes that leave space for the resident blocks
    bool stages_source = false;
    bool stages_target = false;
    bool loads_every_twiddle = false;  // where arithmetic is dearer than memory
    double seconds = 0;                // for the job's lines, by the model

    // The values that a stage's digit takes in shared memory.
    [[nodiscard]] int kept(size_t stage) const {
        return stage == 0 && folding == Folding::Hermitian ? radices[0] / 2 + 1 : radices[stage];
    }
    [[nodiscard]] int64_t points() const {
        int64_t product = 1;
        for (const int radix : radices) {
            product *= radix;
        }
        return product;
    }
    [[nodiscard]] int64_t kept_points() const { return points() / radices[0] * kept(0); }
    // Of one line.
    [[nodiscard]] int64_t butterflies(size_t stage) const { return kept_points() / kept(stage); }

    // The neighbouring bins that neighbouring threads have in the last stage.
    [[nodiscard]] int64_t bin_run(const Job& job) const {
        return job.row_length != 0 ? job.row_length / radices.back()
                                   : butterflies(radices.size() - 1);
    }

    // Of the twiddles 1 to count - 1 of a butterfly, those below this and its multiples are loaded.
    // Each other is the product of two of them.
    [[nodiscard]] int low_powers(int count) const {
        int low = 1;
        while (low * low < count) {
            ++low;
        }
        return loads_every_twiddle || count <= 4 ? count : low;
    }
};

// A table has a row for each of the twiddles that Schedule::low_powers() says to load.
constexpr int stored_powers(int count, int low) { return low - 1 + (count - 1) / low; }
constexpr int64_t stored_power(int64_t row, int low) {
    return row + 1 < low ? row + 1 : (row + 2 - low) * low;
}

// The complex transform that is left of a job when it has been folded.
struct Core {
    int64_t length;
    int64_t inputs;  // the others are zero
    int64_t outputs;
};

inline Core core_of(const Job& job, Folding folding) {
    const int64_t half = job.length / 2;
    return folding == Folding::Halved ? Core{half, half, half}
                                      : Core{job.length, job.inputs(), job.outputs()};
}

// The elements from one line to the next, where `count` of them are staged in order. A gap keeps
// the lines in different banks. It costs a division, so two to a bank are let be.
constexpr int64_t staged_pitch(int64_t count) { return count % 4 == 0 ? count + 1 : count; }

}  // namespace gpuship::codegen
