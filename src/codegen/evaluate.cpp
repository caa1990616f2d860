#include "codegen/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace gpuship::codegen {
namespace {

template <typename T>
double number_at(const std::byte* place) {
    T value{};
    std::memcpy(&value, place, sizeof value);
    return static_cast<double>(value);
}

double number_at(const std::byte* place, Type type) {
    switch (type) {
        case Type::F32:
            return number_at<float>(place);
        case Type::F64:
            return number_at<double>(place);
        case Type::I32:
            return number_at<int32_t>(place);
        case Type::I64:
            return number_at<int64_t>(place);
        case Type::I16:
            return number_at<int16_t>(place);
        case Type::I8:
            return number_at<int8_t>(place);
        default:
            return number_at<uint8_t>(place);
    }
}

uint64_t low_bits(double whole) { return static_cast<uint32_t>(static_cast<int64_t>(whole)); }

// Each node is a column with a number for every thread. A double holds any index or address.
class Evaluator {
public:
    Evaluator(const Program& program, int block, const void* arguments, std::span<std::byte> memory)
        : threads_(static_cast<size_t>(program.block_shape().threads)),
          block_(block),
          arguments_(static_cast<const std::byte*>(arguments)),
          memory_(memory),
          table_(program.table()),
          shared_(static_cast<size_t>(program.shared_bytes())),
          uses_(program.graph().last_uses()),
          columns_(uses_.size()),
          masks_{Column(threads_, 1)} {}

    void run(const Node& node) {
        if (uses_[node.number] == 0 || has_exited_) {
            return;
        }
        step(node);
        for (const Value input : node.inputs) {
            if (input != nullptr && uses_[input->number] == node.number &&
                !columns_[input->number].empty()) {
                spare_.push_back(std::exchange(columns_[input->number], {}));
            }
        }
    }

private:
    using Column = std::vector<double>;

    double* result_of(const Node& node) {
        Column& column = columns_[node.number];
        if (spare_.empty()) {
            column.resize(threads_);
        } else {
            column = std::move(spare_.back());
            spare_.pop_back();
        }
        return column.data();
    }

    [[nodiscard]] const double* input(const Node& node, size_t which) const {
        const Value value = node.inputs.at(which);
        return value != nullptr ? columns_[value->number].data() : masks_[0].data();
    }

    template <typename Function>
    void map(const Node& node, const Function& function) {
        const double *first = input(node, 0), *second = input(node, 1), *third = input(node, 2);
        double* const result = result_of(node);
        for (size_t thread = 0; thread < threads_; ++thread) {
            result[thread] = function(first[thread], second[thread], third[thread]);
        }
    }

    void step(const Node& node) {
        const auto fill = [&](double value) { std::fill_n(result_of(node), threads_, value); };
        switch (node.op) {
            case Op::Constant:
                return fill(is_real(node.type) ? node.real : static_cast<double>(node.offset));
            case Op::Parameter:
                return fill(number_at(arguments_ + node.offset, node.type));
            case Op::Thread:
                std::generate_n(result_of(node), threads_, [next = 0]() mutable { return next++; });
                return;
            case Op::Block:
                return fill(block_);
            case Op::SharedStart:
            case Op::Variable:
                return fill(0);
            case Op::Load:
            case Op::Store:
                return access(node);
            case Op::Assign:
                for (size_t thread = 0; thread < threads_; ++thread) {
                    double& variable = columns_[node.inputs[0]->number][thread];
                    variable = masks_.back()[thread] != 0 ? input(node, 1)[thread] : variable;
                }
                return;
            case Op::If:
                masks_.push_back(masks_.back());
                std::ranges::transform(masks_.back(), columns_[node.inputs[0]->number],
                                       masks_.back().begin(), std::multiplies());
                return;
            case Op::Else:
                std::ranges::transform(masks_[masks_.size() - 2], masks_.back(),
                                       masks_.back().begin(), std::minus());
                return;
            case Op::End:
                return masks_.pop_back();
            case Op::Exit:
                has_exited_ = masks_.back()[0] != 0;
                return;
            case Op::Second:
            case Op::Barrier:
            case Op::Fence:
            case Op::Nothing:
                return;
            default:
                return arithmetic(node);
        }
    }

    void arithmetic(const Node& node) {
        using Real = double;
        switch (node.op) {
            case Op::Add:
                return map(node, [](Real a, Real b, Real) { return a + b; });
            case Op::Subtract:
                return map(node, [](Real a, Real b, Real) { return a - b; });
            case Op::Multiply:
            case Op::And:
                return map(node, [](Real a, Real b, Real) { return a * b; });
            case Op::MultiplyAdd:
                return map(node, [](Real a, Real b, Real c) { return a * b + c; });
            case Op::Negate:
                return map(node, [](Real a, Real, Real) { return -a; });
            case Op::Least:
                return map(node, [](Real a, Real b, Real) { return std::min(a, b); });
            case Op::HighProduct:
                return map(node, [](Real a, Real b, Real) {
                    return static_cast<Real>(low_bits(a) * low_bits(b) >> 32U);
                });
            case Op::ShiftRight:
                return map(node, [](Real a, Real b, Real) {
                    return static_cast<Real>(low_bits(a) >> low_bits(b));
                });
            case Op::SquareRoot:
                return map(node, [](Real a, Real, Real) { return std::sqrt(a); });
            case Op::Log2:
                return map(node, [](Real a, Real, Real) { return std::log2(a); });
            case Op::Less:
                return map(node, [](Real a, Real b, Real) { return a < b ? 1.0 : 0.0; });
            case Op::Or:
                return map(node, [](Real a, Real b, Real) { return std::max(a, b); });
            case Op::Not:
                return map(node, [](Real a, Real, Real) { return 1 - a; });
            case Op::Select:
                return map(node, [](Real a, Real b, Real c) { return c != 0 ? a : b; });
            default:
                return map(node, [](Real a, Real, Real) { return a; });
        }
    }

    std::byte* locate(int64_t address, int64_t bytes, bool is_shared) {
        using Bytes = std::span<const std::byte>;
        for (const Bytes space : {is_shared ? Bytes(shared_) : table_, Bytes(memory_)}) {
            const int64_t offset =
                address - (is_shared ? 0 : reinterpret_cast<intptr_t>(space.data()));
            if (offset >= 0 && offset + bytes <= std::ssize(space)) {
                return const_cast<std::byte*>(space.data()) + offset;
            }
        }
        throw std::logic_error("a generated kernel leaves its memory in its test");
    }

    void access(const Node& node) {
        const bool is_shared = node.space == Space::Shared;
        const int64_t bytes = bytes_of(node.element);
        const double *addresses = input(node, 0), *guards = input(node, 1);
        const auto for_each_thread = [&](int64_t part, const auto& use) {
            for (size_t thread = 0; thread < threads_; ++thread) {
                if (guards[thread] * masks_.back()[thread] != 0) {
                    const int64_t address =
                        static_cast<int64_t>(addresses[thread]) + node.offset + part * bytes;
                    use(thread, locate(address, bytes, is_shared));
                }
            }
        };
        for (const size_t part : {0U, 1U}) {
            if (const Value loaded = part == 0 ? &node : node.second;
                node.op == Op::Load && loaded != nullptr) {
                double* const result = result_of(*loaded);
                std::fill_n(result, threads_, 0);
                for_each_thread(static_cast<int64_t>(part), [&](size_t thread, std::byte* place) {
                    result[thread] = number_at(place, node.element);
                });
            } else if (node.inputs.at(2 + part) != nullptr) {
                const double* const values = input(node, 2 + part);
                for_each_thread(static_cast<int64_t>(part), [&](size_t thread, std::byte* place) {
                    const auto narrow = static_cast<float>(values[thread]);
                    node.element == Type::F32 ? std::memcpy(place, &narrow, sizeof narrow)
                                              : std::memcpy(place, values + thread, sizeof(double));
                });
            }
        }
    }

    size_t threads_;
    int block_;
    const std::byte* arguments_;
    std::span<std::byte> memory_;
    std::span<const std::byte> table_;
    std::vector<std::byte> shared_;
    std::vector<size_t> uses_;
    std::vector<Column> columns_;
    std::vector<Column> spare_;
    std::vector<Column> masks_;  // the threads that take part, in each open branch
    bool has_exited_ = false;
};

}  // namespace

void evaluate(const Program& program, int block, const void* arguments,
              std::span<std::byte> memory) {
    Evaluator evaluator(program, block, arguments, memory);
    for (const Node& node : program.graph().nodes()) {
        evaluator.run(node);
    }
}

}  // namespace gpuship::codegen
