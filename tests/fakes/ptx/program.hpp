// The part of PTX that gpuship generates, run on the host. It follows NVIDIA's description of the
// instructions and shares nothing with the generator, so that the two cannot share a mistake.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fakes::ptx {

struct Block;
struct Instruction;
using Execute = void (*)(Block&, const Instruction&);

inline constexpr size_t most_operands = 4;
// Not 0, so that a kernel which forgets to add it is caught.
inline constexpr uint32_t shared_base = 1024;

// A column holds a value for each thread of a block. Those before these are for immediates.
inline constexpr size_t thread_column = most_operands;
inline constexpr size_t block_column = thread_column + 1;
inline constexpr size_t first_register_column = block_column + 1;

struct Operand {
    size_t column = 0;
    uint64_t bits = 0;    // of an immediate
    size_t lives_to = 0;  // at a register's first write, the last instruction that names it

    [[nodiscard]] bool is_immediate() const { return column < most_operands; }
};

struct Instruction {
    Execute execute = nullptr;
    std::array<Operand, most_operands> operands;
    Operand guard;
    bool is_guarded = false;
    bool is_negated = false;
    int line = 0;
    int64_t offset = 0;  // of an address
    size_t target = 0;   // of a branch
};

struct Program {
    std::string name;
    size_t parameter_bytes = 0;
    int most_threads = 1024;
    size_t columns = first_register_column;
    std::vector<Instruction> code;
};

struct Launch {
    int blocks;
    int threads;
    size_t shared_bytes;
};

// What `parse` and `run` throw. By then it names the kernel, the line and the cause.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;

    [[nodiscard]] Fault at(const Program& program, int line) const {
        return Fault{(program.name.empty() ? "a kernel" : program.name) + ", PTX line " +
                     std::to_string(line) + ": " + what()};
    }
};

Program parse(std::string_view text, int capability);
// Lets registers whose lives do not overlap share a column, so that the columns stay in cache.
void reuse_columns(Program& program);
// It stops at the first fault, as a card does.
void run(const Program& program, const Launch& launch, const std::vector<char>& parameters);

}  // namespace fakes::ptx
