#include "codegen/schedule_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codegen/butterflies.hpp"
#include "core/numbers.hpp"

namespace gpuship::codegen {
namespace {

constexpr int warp = 32;

int64_t alignment_of(const Side& side, int64_t run) {
    return std::gcd(run * side.element_bytes, side.alignment);
}

// Follows line_transform.cpp, and counts instead of writing.
class Counter {
public:
    Counter(const Job& job, const Schedule& schedule)
        : job_(job),
          schedule_(schedule),
          core_(core_of(job, schedule.folding)),
          is_halved_(schedule.folding == Folding::Halved),
          is_convolution_(schedule.is_chirped || job.kind == Kind::Convolution) {}

    Tally count() {
        const size_t last = schedule_.radices.size() - 1;
        const bool ascends =
            schedule_.folding == Folding::Hermitian && job_.kind == Kind::RealInverse;
        const size_t entry = ascends ? last : 0;
        const size_t exit = ascends || is_convolution_ ? 0 : last;
        count_side(false, entry);
        const bool has_staged_target = count_side(true, exit);
        for (size_t stage = 0; stage <= last; ++stage) {
            count_stage(stage, is_convolution_ && stage != last ? 2 : 1);
        }
        if (last != 0) {
            need_shared(schedule_.kept_points() * job_.complex_bytes());
        }
        // Rows of an odd length, and their mirror images, meet in the banks more often.
        tally_.shared_turns *= schedule_.folding == Folding::Hermitian && last != 0 ? 1.2 : 1;
        hold(entry);
        if (has_staged_target) {
            hold(exit);
        }
        const auto tasks = static_cast<double>(schedule_.butterflies(0));
        const double points = static_cast<double>(job_.length) / tasks;
        add({schedule_.butterflies(0), 8 * job_.twists * points, 0, job_.twists * (2 + points / 2),
             job_.extra_work * points});
        if (schedule_.is_chirped) {
            const double chirps = static_cast<double>(core_.inputs + core_.outputs) / tasks;
            add({schedule_.butterflies(0), 4 * chirps, 0, chirps, 0});
        }
        return tally_;
    }

private:
    // So many tasks in each line, and what each does.
    struct Step {
        int64_t tasks;
        double arithmetic;
        double shared_accesses;
        double table_loads;
        double other_instructions;
    };

    [[nodiscard]] int rounds_of(int64_t tasks) const {
        return static_cast<int>(divide_up(tasks * schedule_.lines, schedule_.block.threads));
    }

    void add(const Step& step) {
        const auto warps = static_cast<double>(divide_up(step.tasks * schedule_.lines, warp));
        const double instructions =
            step.arithmetic + step.shared_accesses + step.table_loads + step.other_instructions;
        const double turns = warp * job_.complex_bytes() / 128.0;
        tally_.instructions += warps * instructions;
        tally_.arithmetic += warps * step.arithmetic;
        tally_.shared_turns += warps * step.shared_accesses * turns;
        tally_.table_turns += warps * step.table_loads * turns;
        tally_.thread_instructions += rounds_of(step.tasks) * instructions;
    }

    void hold(size_t stage) {
        const bool is_real = stage == 0 && job_.kind == Kind::RealForward && !is_halved_;
        // The padding of Bluestein's method is not loaded.
        const auto radix = static_cast<int>(schedule_.is_chirped
                                                ? divide_up(core_.inputs, schedule_.butterflies(0))
                                                : schedule_.radices[stage]);
        const int points = rounds_of(schedule_.butterflies(stage)) * radix;
        tally_.held = std::max(tally_.held, is_real ? points : 2 * points);
    }

    void need_shared(int64_t line_bytes) {
        tally_.shared_bytes = std::max(tally_.shared_bytes, schedule_.lines * line_bytes);
    }

    void count_stage(size_t stage, int times) {
        const int radix = schedule_.radices[stage];
        const int kept = schedule_.kept(stage);
        const size_t last = schedule_.radices.size() - 1;
        const bool is_real = stage == 0 && schedule_.folding == Folding::Hermitian;
        Step step{schedule_.butterflies(stage), butterfly_operations(radix) * (is_real ? 0.5 : 1),
                  0, 0, 8 + 4.0 * static_cast<double>(last)};
        step.shared_accesses = kept * ((stage != 0 ? 1 : 0) + (stage != last ? 1 : 0));
        if (stage != last && stage + 1 != schedule_.column_stages) {
            const int loads = stored_powers(kept, schedule_.low_powers(kept));
            step.table_loads = loads;
            step.arithmetic += 4 * (2 * (kept - 1) - loads);
        } else if (stage == last && is_convolution_) {
            step.arithmetic = 2 * step.arithmetic + 4 * radix;
            step.shared_accesses *= 2;
            step.table_loads = radix;
        }
        tally_.widest = std::max(tally_.widest, is_real ? radix * 3 / 2 : 2 * radix);
        for (int time = 0; time < times; ++time) {
            add(step);
        }
    }

    // Returns whether it passes through shared memory.
    bool count_side(bool is_target, size_t stage) {
        const Side& side = is_target ? job_.target : job_.source;
        const int64_t elements = is_target ? job_.outputs() : job_.inputs();
        const bool is_bins = job_.kind == (is_target ? Kind::RealForward : Kind::RealInverse);
        const bool is_samples = job_.is_real() && !is_bins;
        const int64_t tasks = schedule_.butterflies(stage);
        const auto share = static_cast<double>(elements) / static_cast<double>(tasks);
        if (is_halved_ && is_bins) {
            const int64_t pairs = core_.length / 2 + 1;
            add({pairs, 14, 2, 1, schedule_.lines == 1 ? 3.0 : 9.0});
            add({tasks, 0, share, 0, 0});
            need_shared(staged_pitch(core_.length) * job_.complex_bytes());
            count_global(is_target, pairs, side.element_bytes, 1);
            tally_.held = std::max(tally_.held, is_target ? 0 : 4 * rounds_of(pairs));
            return true;
        }
        if (is_target ? schedule_.stages_target : schedule_.stages_source) {
            const double part = is_samples ? 0.5 : 1;
            add({elements, 0, part, 0, (is_target ? 2.0 : 3.0) + (elements % 4 == 0 ? 2 : 0)});
            add({tasks, 0, part * share, 0, 0});
            need_shared((elements + 2) * job_.complex_bytes() / (is_samples ? 2 : 1));
            const int64_t all = elements * schedule_.lines;
            count_global(is_target, all, side.element_bytes,
                         std::gcd(all * side.element_bytes, 128));
            tally_.held =
                std::max(tally_.held, is_target ? 0 : (is_samples ? 1 : 2) * rounds_of(elements));
            return true;
        }
        const int width = is_halved_ && side.columns == 1 ? 2 : 1;
        add({tasks, 0, 0, 0, share / width * (side.columns > 1 ? 4 : 2) + 10});
        const bool is_folded = is_bins && schedule_.folding == Folding::Hermitian;
        if (is_folded && !is_target && stage != 0 && side.columns == 1) {
            tally_.mirrored_bytes =
                static_cast<double>(2 * schedule_.lines * elements * side.element_bytes);
        }
        const int64_t run = stage == 0  ? tasks
                            : is_folded ? schedule_.kept(0)
                                        : schedule_.bin_run(job_);
        count_global(is_target, run, width * side.element_bytes,
                     is_folded ? 1 : alignment_of(side, width * run));
        return false;
    }

    // Where `run` neighbouring threads have neighbouring elements of a row.
    void count_global(bool is_target, int64_t run, int element_bytes, int64_t alignment) {
        const Side& side = is_target ? job_.target : job_.source;
        const auto line_bytes =
            static_cast<double>((is_target ? job_.outputs() : job_.inputs()) * side.element_bytes);
        const double bytes = line_bytes * schedule_.lines;
        if (side.columns > 1) {
            run = std::min<int64_t>(schedule_.lines, side.columns);
            alignment = alignment_of(side, run);
        }
        const auto piece = static_cast<double>(std::min<int64_t>(run, warp) * element_bytes);
        // The parts of memory, of `size` each, that the block's instructions touch.
        const auto touched = [&](double size) {
            const double slack = std::max(
                size - static_cast<double>(std::max<int64_t>(alignment, element_bytes)), 0.0);
            const double each = (piece + slack) / size;
            // The pieces of very short rows share them.
            const double shared =
                std::max(line_bytes, piece) / size + piece / (warp * element_bytes);
            return bytes / piece * (side.columns > 1 ? each : std::min(each, shared));
        };
        tally_.bytes += bytes;
        tally_.global_turns.at(is_target ? 1 : 0) = touched(128);
        tally_.split_sectors = is_target ? touched(32) - bytes / 32 : 0;
        if (side.columns > 1) {
            tally_.column_pieces.at(is_target ? 1 : 0) =
                bytes / static_cast<double>(run * element_bytes);
        }
    }

    const Job& job_;
    const Schedule& schedule_;
    Core core_;
    bool is_halved_;
    bool is_convolution_;
    Tally tally_;
};

// The clocks for which one block keeps a multiprocessor, where `resident` of them share it. The
// weights are from bench/fit_model.py, which has the same formula.
double block_clocks(const Job& job, const Card& card, const Tally& tally, double resident,
                    int threads) {
    const int words = job.is_double ? 2 : 1;
    // Memory is less orderly when more is under way at once.
    const double crowding = 1 + 0.133 * resident * tally.bytes / (256 * kibibyte) +
                            0.0859 * tally.held * words / 64 + 0.12 * resident * threads / 1024;
    const double bytes = 0.875 * tally.bytes + 0.0585 * tally.mirrored_bytes +
                         29.6 * tally.split_sectors + 13.2 * tally.column_pieces[0] +
                         21.5 * tally.column_pieces[1] + 0.284 * tally.global_turns[0] +
                         0.722 * tally.global_turns[1];
    const double memory =
        crowding * bytes * card.clock_hertz * card.multiprocessors / card.bytes_per_second;

    // Volta, Turing and the large Pascal and Ampere chips have half as many floating-point units.
    const bool is_narrow =
        card.capability == 60 || (card.capability >= 70 && card.capability <= 80);
    const double slowness = (is_narrow ? 2 : 1) * (job.is_double ? card.double_slowness : 1);
    // Long code misses its cache, wide butterflies spill, and few threads hide no latency.
    const double friction = 1 + 0.306 * tally.thread_instructions / 2000 +
                            0.827 * std::max(tally.widest * words - 64, 0) / 64 +
                            0.319 * 512 / (resident * threads);
    const double issue =
        0.644 * friction * std::max(tally.instructions, tally.arithmetic * slowness) / 4;

    // Tables miss the cache when shared memory has taken its room.
    const double fullness = std::min(
        resident * static_cast<double>(tally.shared_bytes + kibibyte) / card.shared_bytes, 1.0);
    const double cache = 1.02 * tally.shared_turns + 2.52 * fullness * tally.table_turns +
                         0.577 * tally.global_turns[0];

    const double alone =
        2560 + 1.89 * tally.thread_instructions + 0.0232 * tally.bytes + 1.26 * cache;
    // The slowest of them sets the pace, and one that comes near holds it up a little. A card
    // starts blocks no faster than at a fixed rate.
    const auto cube = [](double clocks) { return clocks * clocks * clocks; };
    return std::max(std::cbrt(cube(memory) + cube(issue) + cube(cache) + cube(alone / resident)),
                    1.3 * card.multiprocessors);
}

}  // namespace

Tally tally_of(const Job& job, const Schedule& schedule) { return Counter(job, schedule).count(); }

void estimate(const Job& job, const Card& card, Schedule schedule,
              const std::function<void(const Schedule&)>& use) {
    // More would take the driver over half a second to compile.
    constexpr double most_instructions = 7000;
    const Tally tally = tally_of(job, schedule);
    // Fewer registers than these make the assembler spill. A convolution keeps twiddles for its way
    // back, and columns need addresses.
    const bool has_extras = job.twists != 0 || schedule.is_chirped ||
                            job.kind == Kind::Convolution || job.source.columns > 1 ||
                            job.target.columns > 1;
    const int numbers =
        std::max(tally.held + 5, tally.widest * 9 / 8 + (job.is_double ? tally.widest / 6 : 0)) +
        (has_extras ? 14 : 0);
    const int64_t registers = round_up((job.is_double ? 2 : 1) * numbers + 13, 8);
    if (registers > 256 || tally.shared_bytes > card.block_shared_bytes ||
        tally.thread_instructions > most_instructions) {
        return;
    }
    // Each quarter of a multiprocessor has 16,384 registers. A few spills are better than no block.
    const int threads = schedule.block.threads;
    const auto blocks_with = [&](int64_t each) {
        return 4 * (16'384 / warp / each) / (threads / warp);
    };
    const bool spills = blocks_with(registers) == 0 && blocks_with(registers * 3 / 4) != 0;
    const int64_t most_blocks = std::min({spills ? 1 : blocks_with(registers),
                                          int64_t{card.threads / threads}, int64_t{card.blocks}});
    // Gaps take a little shared memory, and the driver 1 KiB for each block.
    const int64_t block_bytes = tally.shared_bytes * 17 / 16 + kibibyte;
    const double each = std::max(
        static_cast<double>(divide_up(job.lines, schedule.lines)) / card.multiprocessors, 1.0);
    int64_t tried = 0;
    // Fewer blocks leave more of the same memory to the cache.
    for (const int percent : {43, 71, 85, 100}) {
        const int bytes = card.shared_bytes / 100 * percent;
        const int64_t resident =
            std::min(most_blocks, std::max<int64_t>(bytes / block_bytes, percent / 100));
        if (resident > tried) {
            schedule.block.resident = static_cast<int>(tried = resident);
            schedule.block.shared_percent = std::min(
                percent,
                static_cast<int>(divide_up(100 * resident * block_bytes, card.shared_bytes)));
            schedule.shared_room =
                std::min(card.block_shared_bytes, bytes / schedule.block.resident - 1024);
            schedule.seconds = (spills ? 1.15 : 1) * each / card.clock_hertz *
                               block_clocks(job, card, tally,
                                            std::min(each, static_cast<double>(resident)), threads);
            use(schedule);
        }
    }
}

}  // namespace gpuship::codegen
