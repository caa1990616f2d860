#include "codegen/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace gpuship::codegen {
namespace {

// Calls use(a number of the type that memory has).
template <typename Use>
void with_type(Type type, const Use& use) {
    switch (type) {
        case Type::F32:
            return use(float{});
        case Type::F64:
            return use(double{});
        case Type::I32:
            return use(int32_t{});
        case Type::I64:
            return use(int64_t{});
        case Type::I16:
            return use(int16_t{});
        case Type::I8:
            return use(int8_t{});
        default:
            return use(uint8_t{});
    }
}

// Compilers make vector code of this.
template <typename Function>
void map_warps(double* __restrict result, const double* first, const double* second,
               const double* third, size_t warps, const Function& function) {
    for (size_t thread = 0; thread < 32 * warps; ++thread) {
        result[thread] = function(first[thread], second[thread], third[thread]);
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
        map_warps(result_of(node), first, second, third, threads_ / 32, function);
    }

    void step(const Node& node) {
        const auto fill = [&](double value) { std::fill_n(result_of(node), threads_, value); };
        switch (node.op) {
            case Op::Constant:
                return fill(is_real(node.type) ? node.real : static_cast<double>(node.offset));
            case Op::Parameter:
                return with_type(node.type, [&](auto number) {
                    std::memcpy(&number, arguments_ + node.offset, sizeof number);
                    fill(static_cast<double>(number));
                });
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
                return with_type(node.element,
                                 [&](auto element) { access<decltype(element)>(node); });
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
        const auto is_within = [&](int64_t offset, std::span<const std::byte> space) {
            return offset >= 0 && offset + bytes <= std::ssize(space);
        };
        const auto offset_in = [&](std::span<const std::byte> space) {
            return address - reinterpret_cast<intptr_t>(space.data());
        };
        if (is_shared && is_within(address, shared_)) {
            return shared_.data() + address;
        }
        if (!is_shared && is_within(offset_in(table_), table_)) {
            return const_cast<std::byte*>(table_.data()) + offset_in(table_);
        }
        if (is_shared || !is_within(offset_in(memory_), memory_)) {
            throw std::logic_error("a generated kernel leaves its memory in its test");
        }
        return memory_.data() + offset_in(memory_);
    }

    template <typename Element>
    void access(const Node& node) {
        const bool loads = node.op == Op::Load;
        const Value second = loads ? node.second : node.inputs[3];
        const size_t count = second != nullptr ? 2 : 1;
        std::array<double*, 2> columns{};
        for (size_t part = 0; part < count; ++part) {
            const Value value = part == 1 ? second : loads ? &node : node.inputs[2];
            columns[part] = loads ? result_of(*value) : columns_[value->number].data();
        }
        const double *addresses = input(node, 0), *guards = input(node, 1),
                     *mask = masks_.back().data();
        for (size_t thread = 0; thread < threads_; ++thread) {
            std::byte* const place =
                guards[thread] * mask[thread] == 0
                    ? nullptr
                    : locate(static_cast<int64_t>(addresses[thread]) + node.offset,
                             static_cast<int64_t>(count * sizeof(Element)),
                             node.space == Space::Shared);
            for (size_t part = 0; part < count; ++part) {
                Element element{};
                if (loads) {
                    if (place != nullptr) {
                        std::memcpy(&element, place + part * sizeof element, sizeof element);
                    }
                    columns[part][thread] = static_cast<double>(element);
                } else if (place != nullptr) {
                    element = static_cast<Element>(columns[part][thread]);
                    std::memcpy(place + part * sizeof element, &element, sizeof element);
                }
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
