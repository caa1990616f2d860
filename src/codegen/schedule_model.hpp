// The time that a card takes for a schedule, from what the driver says about the card.
#pragma once

#include "codegen/schedule.hpp"

namespace gpuship::codegen {

struct Card {
    int capability = 86;
    int multiprocessors = 1;
    double clock_hertz = 1.5e9;
    double bytes_per_second = 3e11;
    int double_slowness = 32;  // beside float
    int block_shared_bytes = 48 * 1024;
    // What one multiprocessor holds
    int shared_bytes = 64 * 1024;
    int threads = 1024;
    int blocks = 16;
};

// What one block does. Instructions count once for a warp, and a turn moves 128 bytes.
struct Tally {
    double instructions = 0;
    double arithmetic = 0;  // of those, the ones in the transform's precision
    double shared_turns = 0;
    double table_turns = 0;
    double bytes = 0;
    double mirrored_bytes = 0;  // the same, if two far-apart instructions load parts of each line
    double split_sectors = 0;   // stored, beyond those that the bytes would fill
    // Each of these has a figure for loads and one for stores.
    std::array<double, 2> global_turns{};
    std::array<double, 2> column_pieces{};  // separate stretches of memory
    double thread_instructions = 0;
    // The most real numbers that a thread loads at once, and that one of its butterflies has.
    int held = 0;
    int widest = 0;
    int64_t shared_bytes = 0;
};

Tally tally_of(const Job& job, const Schedule& schedule);

// Calls use(schedule) for each number of resident blocks that is worth a look, with their room and
// the time filled in. There is none if the block does not fit the card.
void estimate(const Job& job, const Card& card, Schedule schedule,
              const std::function<void(const Schedule&)>& use);

}  // namespace gpuship::codegen
