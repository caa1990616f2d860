// The stages of a transform within a block.
//
// Going down, from samples to bins, each stage transforms one digit of the sample's number and then
// multiplies by twiddles (decimation in frequency). Going up is the same steps in reverse, which is
// also a forward transform. Every butterfly writes where it has read, so one barrier separates two
// stages, and a convolution needs no reordering between its two ways.
#pragma once

#include <map>

#include "codegen/banks.hpp"

namespace gpuship::codegen {

struct Point {
    Index line;  // within the block
    Index position;
    Condition is_wanted = true;  // only for writing
};

// A reader gets all of a thread's points together, so that its loads can overlap.
using Reader = std::function<Points(std::span<const Point> points)>;
using Writer = std::function<void(const Point& point, const Complex& value)>;
// Multiplies the values of points that are `step` apart, from `first` on.
using Twister = std::function<void(const Point& first, int64_t step, Points& values)>;

struct Inlet {
    Reader read;
    bool is_shared = false;  // whether that is from shared memory
    Twister twist;
};

struct Outlet {
    Writer write;
    bool is_shared = false;
    Twister twist;
};

// Shares out tasks among the threads, in as many rounds as that takes. A task is a place in an
// array with these `extents`, the fastest first.
class Rounds {
public:
    Rounds(Program& program, PerAxis<int> extents);

    [[nodiscard]] size_t count() const { return count_; }
    [[nodiscard]] Index number(size_t round) const;
    [[nodiscard]] Condition has_task(size_t round) const { return number(round) < tasks_; }
    // A thread that has none gets the last, so that it can load without asking.
    [[nodiscard]] PerAxis<Index> task(size_t round) const;

private:
    Program& program_;
    PerAxis<int> extents_;
    int64_t tasks_ = 1;
    size_t count_;
};

// Multiplies value n by `base` and by power n of a root. load(row) gives stored_power(row, low).
void multiply_by_powers(Points& values, const Complex& base, int low,
                        const std::function<Complex(int64_t row)>& load);

class Network {
public:
    Network(Program& program, const Job& job, const Schedule& schedule, bool sample_columns,
            bool bin_columns);

    void descend(const Inlet& samples, const Outlet& bins);
    void ascend(const Inlet& bins, const Outlet& samples);
    // `response` gives the bins to multiply by, which are already divided by the length.
    void convolve(const Inlet& inlet, const Reader& response, const Outlet& outlet);

private:
    struct Butterfly {
        size_t stage;
        PerAxis<Index> digits;  // by axis; the stage's own is 0
        Points values;
    };
    using Work = std::function<void(Butterfly&)>;

    // Stages with no inlet or no outlet use shared memory there. `steps` number their points.
    struct End {
        const PerAxis<int64_t>* steps = nullptr;
        const Inlet* inlet = nullptr;
        const Outlet* outlet = nullptr;
    };

    void write_stage(size_t stage, const End& end, const Work& work);
    [[nodiscard]] Butterfly butterfly_at(size_t stage, const PerAxis<Index>& task) const;
    void add_points(std::vector<Point>& points, const Butterfly& butterfly,
                    const PerAxis<int64_t>& steps, size_t count) const;
    [[nodiscard]] Index slot_of(const Butterfly& butterfly, size_t digit) const;
    void twist(Butterfly& butterfly, const Twister& twister, const PerAxis<int64_t>& steps) const;
    void twiddle(Butterfly& butterfly, bool is_again);
    void go_down(Butterfly& butterfly);
    void go_up(Butterfly& butterfly);

    Program& program_;
    const Job& job_;
    const Schedule& schedule_;
    Arrangement arrangement_;
    Array shared_;
    std::map<size_t, Array> twiddles_;  // by stage
};

}  // namespace gpuship::codegen
