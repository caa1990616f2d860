#include "codegen/schedule_search.hpp"

#include <algorithm>

#include "codegen/butterflies.hpp"
#include "core/numbers.hpp"

namespace gpuship::codegen {
namespace {

struct RadixSet {
    Radices radices;  // the largest first
    double cost = 0;  // roughly, in instructions for a line
};

// A stage costs its arithmetic, its way through shared memory and its indices. The largest radix
// also costs registers.
double rough_cost(const Radices& radices, int64_t length, bool is_double) {
    double cost = radices[0] * (is_double ? 1.4 : 0.7);
    for (const int radix : radices) {
        cost += (butterfly_operations(radix) + 24.0) / radix + 14;
    }
    return cost * static_cast<double>(length);
}

// Keeps the `count` cheapest, in order.
void add_radix_sets(std::vector<RadixSet>& sets, size_t count, int64_t length, bool is_double) {
    boost::container::static_vector<int, largest_radix> divisors;
    for (int radix = largest_radix; radix > 1; --radix) {
        if (length % radix == 0 && (!is_double || radix <= largest_radix / 2 || is_prime(radix))) {
            divisors.push_back(radix);
        }
    }
    Radices radices;
    const auto extend = [&](const auto& again, int rest, size_t from) -> void {
        if (rest == 1) {
            const Radices found = radices.empty() ? Radices{1} : radices;
            const double cost = rough_cost(found, length, is_double);
            sets.insert(std::ranges::upper_bound(sets, cost, {}, &RadixSet::cost), {found, cost});
            sets.resize(std::min(sets.size(), count));
        }
        for (size_t index = from; index < divisors.size() && rest != 1; ++index) {
            // No later radix is larger, and the last stage is left for a second axis.
            int64_t reach = 1;
            for (size_t stage = radices.size(); stage + 1 < most_stages; ++stage) {
                reach *= divisors[index];
            }
            if (reach < rest) {
                return;
            }
            // Two radices whose product is small are better as one.
            if (rest % divisors[index] == 0 &&
                (radices.empty() || radices.back() * divisors[index] > 12)) {
                radices.push_back(divisors[index]);
                again(again, rest / divisors[index], index);
                radices.pop_back();
            }
        }
    };
    extend(extend, static_cast<int>(length), 0);
}

std::vector<RadixSet> cheapest_sets(const std::vector<int64_t>& lengths, bool is_double,
                                    size_t count) {
    std::vector<RadixSet> sets;
    for (const int64_t length : lengths) {
        add_radix_sets(sets, count, length, is_double);
    }
    return sets;
}

class Search {
public:
    Search(const Job& job, const Card& card, size_t breadth,
           const std::function<void(const Schedule&)>& use)
        : job_(job), card_(card), breadth_(breadth), use_(use) {
        schedule_.loads_every_twiddle = job.is_double && card.double_slowness > 4;
    }

    void run() {
        if (job_.row_length != 0) {
            try_two_axes();
            return;
        }
        if (job_.is_real()) {
            try_folding(Folding::Hermitian);
        }
        try_folding(job_.is_real() && job_.length % 2 == 0 ? Folding::Halved : Folding::None);
    }

private:
    [[nodiscard]] int64_t most_points() const {
        return card_.block_shared_bytes / job_.complex_bytes();
    }

    void try_two_axes() {
        if (job_.length > most_points()) {
            return;
        }
        for (const RadixSet& down :
             cheapest_sets({job_.length / job_.row_length}, job_.is_double, breadth_ / 2)) {
            for (const RadixSet& along :
                 cheapest_sets({job_.row_length}, job_.is_double, breadth_ / 2)) {
                if (down.radices.size() + along.radices.size() <= most_stages) {
                    schedule_.radices = down.radices;
                    schedule_.column_stages = down.radices.size();
                    std::ranges::copy(along.radices, std::back_inserter(schedule_.radices));
                    try_blocks();
                    if (along.radices.front() != along.radices.back()) {
                        std::reverse(schedule_.radices.begin() + std::ssize(down.radices),
                                     schedule_.radices.end());
                        try_blocks();
                    }
                }
            }
        }
    }

    void try_folding(Folding folding) {
        const Core core = core_of(job_, folding);
        const bool is_hermitian = folding == Folding::Hermitian;
        if (core.length > most_points() * (is_hermitian ? 2 : 1)) {
            return;
        }
        schedule_.folding = folding;
        schedule_.is_chirped = false;
        const std::vector<RadixSet> sets = cheapest_sets({core.length}, job_.is_double, breadth_);
        if (folding != Folding::None || !job_.is_real()) {
            try_orders(sets);
        }
        // Bluestein's method takes about 200 instructions for a point.
        const bool is_dear = sets.empty() || sets[0].cost > 140 * static_cast<double>(core.length);
        if (is_dear && !is_hermitian && job_.kind != Kind::Convolution) {
            const int64_t least = core.inputs + core.outputs - 1;
            schedule_.is_chirped = true;
            try_orders(cheapest_sets(smooth_lengths(least, std::min(least * 5 / 4, most_points())),
                                     job_.is_double, breadth_));
        }
    }

    // Only the first and the last stage meet global memory, so the order of the others is left.
    void try_orders(const std::vector<RadixSet>& sets) {
        for (const RadixSet& set : sets) {
            Radices& radices = schedule_.radices = set.radices;
            do {
                if (radices.size() < 4 ||
                    std::is_sorted(radices.begin() + 1, radices.end() - 1, std::greater())) {
                    try_blocks();
                }
            } while (std::prev_permutation(radices.begin(), radices.end()));
        }
    }

    void try_blocks() {
        const auto widest = static_cast<size_t>(std::ranges::max_element(schedule_.radices) -
                                                schedule_.radices.begin());
        const int64_t tasks = schedule_.butterflies(widest);
        const bool has_columns = job_.source.columns > 1 || job_.target.columns > 1;
        int64_t tried = 0;
        const auto try_lines = [&](int64_t lines) {
            if (lines > tried && tried < job_.lines) {
                schedule_.lines = static_cast<int>(tried = lines);
                try_threads(widest);
            }
        };
        if (has_columns) {
            for (int64_t lines = 1; lines <= 32 || lines * job_.length <= 4096; lines *= 2) {
                try_lines(lines);
            }
        } else {
            for (int64_t lines = 1; lines == 1 || (lines <= 4 && lines * tasks <= 320); ++lines) {
                try_lines(lines);
            }
            for (const int64_t threads : {32, 64, 128, 256}) {
                try_lines(threads / tasks);
            }
            // A thread with one short line would have too little to load at once.
            try_lines(std::min(512 / tasks, 2048 / job_.length));
            try_lines(std::min(1024 / tasks, 2048 / job_.length));
        }
    }

    void try_threads(size_t widest) {
        boost::container::static_vector<int64_t, 16> tried;
        const auto try_rounds = [&](size_t stage, int64_t rounds) {
            const int64_t threads =
                round_up(divide_up(schedule_.butterflies(stage) * schedule_.lines, rounds), 32);
            if (threads <= 1024 && std::ranges::find(tried, threads) == tried.end()) {
                tried.push_back(threads);
                schedule_.block.threads = static_cast<int>(threads);
                try_staging();
            }
        };
        for (size_t stage = 0; stage < schedule_.radices.size(); ++stage) {
            try_rounds(stage, 1);
        }
        for (int64_t rounds = 2; rounds <= 4 && rounds * schedule_.radices[widest] <= 64;
             ++rounds) {
            try_rounds(widest, rounds);
        }
    }

    void try_staging() {
        const auto may_pay = [&](const Side& side, Kind with_bins, size_t stage) {
            if (!side.may_stage || side.columns > 1) {
                return false;
            }
            if (job_.kind == with_bins && !schedule_.is_chirped) {
                return schedule_.folding == Folding::Hermitian;
            }
            const bool is_swept = job_.kind == with_bins && schedule_.folding == Folding::Halved;
            const int64_t run = stage == 0 ? schedule_.butterflies(0) : schedule_.bin_run(job_);
            return !is_swept && run < 16;
        };
        const size_t last = schedule_.is_chirped || schedule_.folding == Folding::Hermitian
                                ? 0
                                : schedule_.radices.size() - 1;
        const int sources = may_pay(job_.source, Kind::RealInverse, 0) ? 2 : 1;
        const int targets = may_pay(job_.target, Kind::RealForward, last) ? 2 : 1;
        for (int choice = 0; choice < sources * targets; ++choice) {
            schedule_.stages_source = choice % sources != 0;
            schedule_.stages_target = choice / sources != 0;
            estimate(job_, card_, schedule_, use_);
        }
    }

    const Job& job_;
    const Card& card_;
    size_t breadth_;
    const std::function<void(const Schedule&)>& use_;
    Schedule schedule_;
};

}  // namespace

void for_each_schedule(const Job& job, const Card& card, size_t breadth,
                       const std::function<void(const Schedule&)>& use) {
    Search(job, card, breadth, use).run();
}

std::vector<Schedule> rank_schedules(const Job& job, const Card& card, size_t breadth) {
    std::vector<Schedule> best;
    for_each_schedule(job, card, breadth, [&](const Schedule& schedule) {
        if (best.empty() || best.back().radices != schedule.radices ||
            best.back().folding != schedule.folding) {
            best.push_back(schedule);
        } else if (schedule.seconds < best.back().seconds) {
            best.back() = schedule;
        }
    });
    std::ranges::stable_sort(best, {}, &Schedule::seconds);
    return best;
}

std::vector<int64_t> smooth_lengths(int64_t least, int64_t most) {
    std::vector<int64_t> lengths;
    for (int64_t sevens = 1; sevens <= most; sevens *= 7) {
        for (int64_t fives = sevens; fives <= most; fives *= 5) {
            for (int64_t odd = fives; odd <= most; odd *= 3) {
                for (int64_t length = odd; length <= most; length *= 2) {
                    if (length >= least) {
                        lengths.push_back(length);
                    }
                }
            }
        }
    }
    std::ranges::sort(lengths);
    return lengths;
}

}  // namespace gpuship::codegen
