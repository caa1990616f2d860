// No branch goes backward, so a register lives from the first line that names it to the last.
#include "fakes/ptx/program.hpp"

namespace fakes::ptx {
namespace {

template <typename Visit>
void each_register(Instruction& instruction, const Visit& visit) {
    for (Operand& operand : instruction.operands) {
        if (operand.column >= first_register_column) {
            visit(operand);
        }
    }
    if (instruction.is_guarded) {
        visit(instruction.guard);
    }
}

}  // namespace

void reuse_columns(Program& program) {
    struct Life {
        size_t end = 0;
        size_t column = 0;  // 0 outside it
    };
    std::vector<Life> lives(program.columns);
    for (size_t position = 0; position < program.code.size(); ++position) {
        each_register(program.code[position],
                      [&](const Operand& operand) { lives[operand.column].end = position; });
    }
    program.columns = first_register_column;
    std::vector<size_t> spare;
    for (size_t position = 0; position < program.code.size(); ++position) {
        Instruction named = program.code[position];
        each_register(program.code[position], [&](Operand& operand) {
            Life& life = lives[operand.column];
            if (life.column == 0) {
                if (spare.empty()) {
                    spare.push_back(program.columns++);
                }
                life.column = spare.back();
                spare.pop_back();
                operand.lives_to = life.end;
            }
            operand.column = life.column;
        });
        // Only now, since a result may be wider than a source and would overrun it.
        each_register(named, [&](const Operand& operand) {
            Life& life = lives[operand.column];
            if (life.end == position && life.column != 0) {
                spare.push_back(life.column);
                life.column = 0;
            }
        });
    }
}

}  // namespace fakes::ptx
