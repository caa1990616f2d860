#include "codegen/banks.hpp"

#include <algorithm>
#include <numeric>

namespace gpuship::codegen {
namespace {

// The axes but the stage's own, from the least step, with the lines first or last.
PerAxis<size_t> order_by(const PerAxis<int64_t>& steps, size_t stage, bool lines_first) {
    PerAxis<size_t> order;
    for (size_t axis = 0; axis < steps.size(); ++axis) {
        if (axis != stage) {
            order.push_back(axis);
        }
    }
    std::ranges::sort(order, {}, [&](size_t axis) { return std::pair(steps[axis], axis); });
    order.insert(lines_first ? order.begin() : order.end(), steps.size());
    return order;
}

// Tries gaps on the first warps of each stage.
class BankSearch {
public:
    BankSearch(Arrangement& arrangement, int element_bytes)
        : arrangement_(arrangement),
          banks_(128 / element_bytes),
          gaps_(arrangement.extents.size()) {}

    void allow(size_t stage, const PerAxis<size_t>& order) {
        constexpr int most_threads = 96;
        Option option{stage, order, {}};
        for (int thread = 0; thread < most_threads; ++thread) {
            Digits digits{};
            int rest = thread;
            for (const size_t axis : order) {
                digits.at(axis) = rest % arrangement_.extents[axis];
                rest /= arrangement_.extents[axis];
            }
            if (rest == 0) {
                option.threads.push_back(digits);
            }
        }
        options_.push_back(std::move(option));
    }

    // Changes one gap at a time, for as long as that helps.
    void settle(int most_elements) {
        double least = cost(INT32_MAX);
        for (bool has_gained = true; has_gained;) {
            has_gained = false;
            for (size_t axis = 0; axis < gaps_.size(); ++axis) {
                int best = gaps_[axis];
                for (gaps_[axis] = 0; gaps_[axis] < banks_; ++gaps_[axis]) {
                    if (const double tried = cost(most_elements); tried < least) {
                        least = tried;
                        best = gaps_[axis];
                        has_gained = true;
                    }
                }
                gaps_[axis] = best;
            }
        }
        cost(INT32_MAX);
    }

private:
    using Digits = std::array<int, most_stages + 1>;

    struct Option {
        size_t stage;
        PerAxis<size_t> order;
        std::vector<Digits> threads;
    };

    // The turns that shared memory takes for one access, where 1 is the least.
    [[nodiscard]] double turns(const Option& option) const {
        Digits strides{};
        std::ranges::copy(arrangement_.strides, strides.begin());
        int total = 0;
        int groups = 0;
        for (auto thread = option.threads.begin(); thread != option.threads.end(); ++groups) {
            std::array<int, 16> users{};
            for (int count = 0; count < banks_ && thread != option.threads.end(); ++count) {
                const int slot =
                    std::inner_product(strides.begin(), strides.end(), (thread++)->begin(), 0);
                ++users[static_cast<size_t>(slot & (banks_ - 1))];
            }
            total += std::ranges::max(users);
        }
        return static_cast<double>(total) / groups;
    }

    // Lays the array out with the gaps, and gives each stage its best order.
    double cost(int most_elements) {
        const size_t stages = arrangement_.line_axis();
        int stride = 1;
        for (size_t axis = stages; axis-- > 0;) {
            arrangement_.strides[axis] = stride;
            stride = stride * arrangement_.extents[axis] + gaps_[axis];
        }
        arrangement_.strides.back() = stride;
        if (arrangement_.size() > most_elements) {
            return 1e9;
        }
        // A little for the size, so that no gap is there for nothing.
        double total = 1e-6 * arrangement_.size();
        for (auto option = options_.begin(); option != options_.end();) {
            const size_t stage = option->stage;
            double least = 1e9;
            for (; option != options_.end() && option->stage == stage; ++option) {
                if (const double tried = least == 1 ? least : turns(*option); tried < least) {
                    least = tried;
                    arrangement_.orders[stage] = option->order;
                }
            }
            total += stage == 0 || stage + 1 == stages ? least : 2 * least;
        }
        return total;
    }

    Arrangement& arrangement_;
    int banks_;
    PerAxis<int> gaps_;  // after each row along an axis
    std::vector<Option> options_;
};

}  // namespace

Arrangement arrange(const Job& job, const Schedule& schedule, bool sample_columns,
                    bool bin_columns) {
    const size_t stages = schedule.radices.size();
    Arrangement result;
    int64_t below = schedule.points();
    int64_t above = job.row_length != 0 ? job.row_length : 1;
    for (size_t stage = 0; stage < stages; ++stage) {
        above = stage == schedule.column_stages ? 1 : above;
        result.extents.push_back(schedule.kept(stage));
        result.sample_steps.push_back(below /= schedule.radices[stage]);
        result.bin_steps.push_back(above);
        above *= schedule.radices[stage];
    }
    result.extents.push_back(schedule.lines);
    result.strides.resize(stages + 1);
    result.orders.resize(stages);
    if (stages == 1) {
        result.orders[0] = {1};
        return result;
    }

    BankSearch search(result, job.complex_bytes());
    search.allow(0, order_by(result.sample_steps, 0, sample_columns));
    for (size_t stage = 1; stage + 1 < stages; ++stage) {
        search.allow(stage, order_by(result.bin_steps, stage, false));
        search.allow(stage, order_by(result.sample_steps, stage, false));
        if (schedule.lines > 1) {
            search.allow(stage, order_by(result.sample_steps, stage, true));
        }
    }
    search.allow(stages - 1, order_by(result.bin_steps, stages - 1, bin_columns));
    search.settle(schedule.shared_room / job.complex_bytes());
    return result;
}

}  // namespace gpuship::codegen
