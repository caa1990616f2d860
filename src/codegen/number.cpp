#include "codegen/number.hpp"

#include <cmath>
#include <utility>

namespace gpuship::codegen {
namespace {

// An instruction takes a negated operand for nothing, so the sign goes to the node's inputs.
Value negative_of(Value node) {
    Graph& graph = *node->graph;
    const auto minus = [&](Value input) {
        return input->op == Op::Constant ? graph.real(input->type, -input->real)
               : input->op == Op::Negate ? input->inputs[0]
                                         : graph.compute(Op::Negate, input->type, input);
    };
    const auto [first, second, third, none] = node->inputs;
    switch (node->op) {
        case Op::Add:
            return graph.compute(Op::Subtract, node->type, minus(first), second);
        case Op::Subtract:
            return graph.compute(Op::Subtract, node->type, second, first);
        case Op::Multiply:
            return graph.compute(Op::Multiply, node->type, first, minus(second));
        case Op::MultiplyAdd:
            return graph.compute(Op::MultiplyAdd, node->type, first, minus(second), minus(third));
        default:
            return minus(node);
    }
}

}  // namespace

Value Number::settled(Graph& graph, Type type) const {
    if (node == nullptr || is_zero()) {
        return graph.real(type, factor);
    }
    if (std::abs(factor) == 1) {
        return factor == 1 ? node : negative_of(node);
    }
    return graph.compute(Op::Multiply, type, node, graph.real(type, factor));
}

Number operator+(Number first, Number second) {
    if (first.is_zero() || second.is_zero()) {
        return first.is_zero() ? second : first;
    }
    if (first.node == second.node) {
        return Number(first.node, first.factor + second.factor);
    }
    if (first.node == nullptr) {
        std::swap(first, second);
    }
    Graph& graph = *first.node->graph;
    const Type type = first.node->type;
    if (second.node == nullptr) {
        second = Number(second.settled(graph, type));
    }
    // One order for both, so that equal sums are one node.
    if (first.node->number > second.node->number) {
        std::swap(first, second);
    }
    if (std::abs(first.factor) != std::abs(second.factor)) {
        // The sum keeps the factor 1 if it can, and else the larger.
        if (std::abs(first.factor) != 1 &&
            (std::abs(second.factor) == 1 || std::abs(second.factor) > std::abs(first.factor))) {
            std::swap(first, second);
        }
        return Number(graph.compute(Op::MultiplyAdd, type, second.node,
                                    graph.real(type, second.factor / first.factor), first.node),
                      first.factor);
    }
    if (second.node->op != Op::Multiply && first.node->op == Op::Multiply) {
        std::swap(first, second);
    }
    const bool adds = first.factor == second.factor;
    if (second.node->op == Op::Multiply) {
        const Value product = adds ? second.node : negative_of(second.node);
        return Number(graph.compute(Op::MultiplyAdd, type, product->inputs[0], product->inputs[1],
                                    first.node),
                      first.factor);
    }
    return Number(graph.compute(adds ? Op::Add : Op::Subtract, type, first.node, second.node),
                  first.factor);
}

Number operator*(Number first, Number second) {
    const double factor = first.factor * second.factor;
    if (factor == 0) {
        return 0;
    }
    if (first.node == nullptr || second.node == nullptr) {
        return Number(first.node != nullptr ? first.node : second.node, factor);
    }
    return Number(
        first.node->graph->compute(Op::Multiply, first.node->type, first.node, second.node),
        factor);
}

Condition operator<(Number first, Number second) {
    const Value known = first.node != nullptr ? first.node : second.node;
    Graph& graph = *known->graph;
    return Condition(graph.compute(Op::Less, Type::Truth, first.settled(graph, known->type),
                                   second.settled(graph, known->type)));
}

Number apply(Op op, Number number) {
    Graph& graph = *number.node->graph;
    return Number(graph.compute(op, number.node->type, number.settled(graph, number.node->type)));
}

Number select(Condition condition, Number chosen, Number otherwise, Type type) {
    if (condition.node() == nullptr || (chosen.is_zero() && otherwise.is_zero())) {
        return condition.is_always() ? chosen : otherwise;
    }
    Graph& graph = *condition.node()->graph;
    const Value first = chosen.settled(graph, type);
    return Number(
        graph.compute(Op::Select, type, first, otherwise.settled(graph, type), condition.node()));
}

}  // namespace gpuship::codegen
