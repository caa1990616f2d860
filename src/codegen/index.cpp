#include "codegen/index.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/powers.hpp"
#include "kernels/base/basics.hpp"

namespace gpuship::codegen {
namespace {

bool fits_32_bits(int64_t number) { return number >= -INT32_MAX && number <= INT32_MAX; }

// A range is only a bound, so a product of two may pass what any real number does.
int64_t bounded_product(int64_t first, int64_t second) {
    constexpr double limit = 0x1p58;
    const double rough = static_cast<double>(first) * static_cast<double>(second);
    return std::abs(rough) < limit ? first * second
                                   : static_cast<int64_t>(std::clamp(rough, -limit, limit));
}

int64_t divide_down(int64_t number, int64_t divisor) {
    return (number - (number % divisor + divisor) % divisor) / divisor;
}

Value converted(Value value, Type type) {
    return value->type == type ? value : value->graph->compute(Op::Convert, type, value);
}

Value multiply_add(Type type, Value first, Value second, Value start) {
    if (type == Type::I32 || first->type != second->type) {
        first = converted(first, type);
        second = converted(second, type);
    }
    return first->graph->compute(start != nullptr ? Op::MultiplyAdd : Op::Multiply, type, first,
                                 second, start);
}

}  // namespace

Condition operator!(Condition condition) {
    const Value node = condition.node();
    if (node == nullptr) {
        return condition.is_never();
    }
    return Condition(node->op == Op::Not ? node->inputs[0]
                                         : node->graph->compute(Op::Not, Type::Truth, node));
}

Condition operator&(Condition first, Condition second) {
    if (first.is_never() || second.is_always()) {
        return first;
    }
    if (second.is_never() || first.is_always()) {
        return second;
    }
    return Condition(
        first.node()->graph->compute(Op::And, Type::Truth, first.node(), second.node()));
}

Condition operator|(Condition first, Condition second) {
    if (first.is_always() || second.is_never()) {
        return first;
    }
    if (second.is_always() || first.is_never()) {
        return second;
    }
    return Condition(
        first.node()->graph->compute(Op::Or, Type::Truth, first.node(), second.node()));
}

Index::Index(Value node, int64_t least, int64_t most) {
    if (least == most) {
        constant_ = least;
    } else {
        terms_.push_back({node, 1, least, most});
    }
}

int64_t Index::least() const {
    int64_t bound = constant_;
    for (const Term& term : terms_) {
        bound += bounded_product(term.factor, term.factor > 0 ? term.least : term.most);
    }
    return bound;
}

int64_t Index::most() const { return -scaled(-1).least(); }

int64_t Index::divisor() const {
    int64_t common = constant_;
    for (const Term& term : terms_) {
        common = std::gcd(common, term.factor);
    }
    return common;
}

Type Index::type() const {
    return fits_32_bits(least()) && fits_32_bits(most()) ? Type::I32 : Type::I64;
}

// Sums that differ in one term should share all the others. What differs between a thread's points
// is the newest node, or else the largest multiple of a parameter, so those come last.
Value Index::sum(Type type, Value start) const {
    auto terms = terms_;
    std::ranges::sort(terms, {}, [](const Term& term) {
        const bool is_uniform = term.node->is_uniform;
        return std::tuple(is_uniform, is_uniform ? std::abs(term.factor) : 0, term.node->number);
    });
    for (const Term& term : terms) {
        if (term.factor == 1 && (start == nullptr || term.node->type == type)) {
            start = start == nullptr ? converted(term.node, type)
                                     : graph().compute(Op::Add, type, start, term.node);
        } else {
            const bool is_narrow = term.node->type == Type::I32 && fits_32_bits(term.factor);
            start = multiply_add(type, term.node,
                                 graph().whole(is_narrow ? Type::I32 : type, term.factor), start);
        }
    }
    return start;
}

Value Index::node(Graph& owner, Type type) const {
    if (is_constant()) {
        return owner.whole(type, constant_);
    }
    const Value terms = sum(type, nullptr);
    return constant_ == 0 ? terms
                          : owner.compute(Op::Add, type, terms, owner.whole(type, constant_));
}

Index Index::within(int64_t lowest, int64_t highest) const {
    if (is_constant()) {
        return *this;
    }
    lowest = std::max(lowest, least());
    highest = std::min(highest, most());
    const Type narrowest = fits_32_bits(lowest) && fits_32_bits(highest) ? Type::I32 : Type::I64;
    return {node(graph(), narrowest), lowest, highest};
}

Index Index::scaled(int64_t factor) const {
    Index result = factor == 0 ? Index() : *this;
    result.constant_ *= factor;
    for (Term& term : result.terms_) {
        term.factor *= factor;
    }
    return result;
}

void Index::add(const Term& term) {
    const auto known = std::ranges::find(terms_, term.node, &Term::node);
    if (known == terms_.end()) {
        if (terms_.size() == terms_.capacity()) {
            *this = within(least(), most());
        }
        terms_.push_back(term);
    } else if ((known->factor += term.factor) == 0) {
        terms_.erase(known);
    }
}

Index operator+(Index first, const Index& second) {
    for (const Index::Term& term : second.terms_) {
        first.add(term);
    }
    first.constant_ += second.constant_;
    return first;
}

Index operator*(const Index& first, const Index& second) {
    Index result = first.scaled(second.constant_) + second.scaled(first.constant_);
    result.constant_ = first.constant_ * second.constant_;
    for (const Index::Term& left : first.terms_) {
        for (const Index::Term& right : second.terms_) {
            const auto [least, most] = std::minmax(
                {bounded_product(left.least, right.least), bounded_product(left.least, right.most),
                 bounded_product(left.most, right.least), bounded_product(left.most, right.most)});
            const Type type = fits_32_bits(least) && fits_32_bits(most) ? Type::I32 : Type::I64;
            result.add({multiply_add(type, left.node, right.node, nullptr),
                        left.factor * right.factor, least, most});
        }
    }
    return result;
}

Division divide(const Index& number, int64_t divisor) {
    // Takes out the multiples of `part`, and tells whether less than one of them is left.
    const auto split = [&](int64_t part, Division& result) {
        result = {0, number.constant_};
        for (const Index::Term& term : number.terms_) {
            term.factor % part == 0
                ? result.quotient.add({term.node, term.factor / part, term.least, term.most})
                : result.remainder.add(term);
        }
        result.quotient.constant_ = divide_down(result.remainder.least(), part);
        result.remainder.constant_ -= result.quotient.constant_ * part;
        return result.remainder.most() < part;
    };
    Division result;
    for (const Index::Term& term : number.terms_) {
        const int64_t part = std::gcd(term.factor, divisor);
        if (part > 1 && part < divisor && split(part, result)) {
            const Division outer = divide(result.quotient, divisor / part);
            return {outer.quotient, outer.remainder * part + result.remainder};
        }
    }
    if (split(divisor, result)) {
        return result;
    }
    Graph& graph = result.remainder.graph();
    const auto whole = [&](int64_t bits) {
        return graph.whole(Type::I32, static_cast<int32_t>(bits));
    };
    const Index rest = result.remainder.within(0, INT32_MAX);
    const Value dividend = rest.node(graph, Type::I32);
    Value node = nullptr;
    if (is_power_of_two(divisor)) {
        node = graph.compute(Op::ShiftRight, Type::I32, dividend, whole(bits_of(divisor)));
    } else if (rest.most() <= UINT32_MAX / divisor) {
        node = graph.compute(Op::HighProduct, Type::I32, dividend, whole(UINT32_MAX / divisor + 1));
    } else {
        const auto fields = kernels::Divisor::of(divisor);
        node = divide(rest, divisor, whole(fields.multiplier), whole(fields.shift))
                   .quotient.node(graph, Type::I32);
    }
    const Index quotient(node, 0, rest.most() / divisor);
    return {result.quotient + quotient, (rest - quotient * divisor).within(0, divisor - 1)};
}

Division divide(const Index& number, const Index& divisor, Value multiplier, Value shift) {
    Graph& graph = *multiplier->graph;
    const Index whole = number.within(0, INT32_MAX);
    const Value dividend = whole.node(graph, Type::I32);
    const Value high = graph.compute(Op::HighProduct, Type::I32, dividend, multiplier);
    const Value node = graph.compute(Op::ShiftRight, Type::I32,
                                     graph.compute(Op::Add, Type::I32, high, dividend), shift);
    const Index product(multiply_add(Type::I32, node, divisor.node(graph, Type::I32), nullptr), 0,
                        whole.most());
    return {{node, 0, whole.most() / divisor.least()},
            (whole - product).within(0, divisor.most() - 1)};
}

Index least_of(const Index& first, const Index& second) {
    const Index excess = first - second;
    if (excess.most() <= 0 || excess.least() >= 0) {
        return excess.most() <= 0 ? first : second;
    }
    Graph& graph = excess.graph();
    const Type type = std::max(first.type(), second.type());
    return Index(graph.compute(Op::Least, type, first.node(graph, type), second.node(graph, type)),
                 std::min(first.least(), second.least()), std::min(first.most(), second.most()));
}

Condition operator<(const Index& first, const Index& second) {
    const Index excess = first - second;
    if (excess.most() < 0 || excess.least() >= 0) {
        return excess.most() < 0;
    }
    // With a constant, the conditions of a thread's points differ only in that.
    Index left = first;
    Index right = second;
    if (excess.constant_ != 0) {
        left = excess - excess.constant_;
        right = -excess.constant_;
    }
    Graph& graph = excess.graph();
    const Type type = std::max(left.type(), right.type());
    return Condition(
        graph.compute(Op::Less, Type::Truth, left.node(graph, type), right.node(graph, type)));
}

}  // namespace gpuship::codegen
