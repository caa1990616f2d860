// Real and complex numbers in a generated kernel. Arithmetic on them records nodes, so the
// templates of kernels/ write a kernel when they are given these in place of floats.
//
// A Number is a node times a constant that has not been applied yet. Signs, zeros and the constants
// of a butterfly then cost nothing, or become the factor of a later multiply-add.
#pragma once

#include <vector>

#include "codegen/index.hpp"
#include "kernels/base/basics.hpp"

namespace gpuship::codegen {

struct Number {
    constexpr Number(double constant = 0) : factor(constant) {}
    explicit Number(Value value, double times = 1) : node(value), factor(times) {}

    [[nodiscard]] bool is_zero() const { return factor == 0; }
    // With the factor applied.
    [[nodiscard]] Value settled(Graph& graph, Type type) const;

    Value node = nullptr;  // null for a constant
    double factor;
};

Number operator+(Number first, Number second);
Number operator*(Number first, Number second);
inline Number operator-(Number number) { return Number(number.node, -number.factor); }
inline Number operator-(Number first, Number second) { return first + -second; }

// Of each of these, at least one argument is no constant.
Condition operator<(Number first, Number second);
Number apply(Op op, Number number);
Number select(Condition condition, Number chosen, Number otherwise, Type type);

using Complex = kernels::Complex<Number>;
using Points = std::vector<Complex>;

// Writes both ways to the same points, and has each thread take one of them.
template <typename Chosen, typename Otherwise>
Points either(Condition condition, Type type, size_t count, const Chosen& chosen,
              const Otherwise& otherwise) {
    if (condition.node() == nullptr) {
        return condition.is_always() ? chosen() : otherwise();
    }
    Graph& graph = *condition.node()->graph;
    Points variables(count);
    for (Complex& point : variables) {
        point = {Number(graph.variable(type)), Number(graph.variable(type))};
    }
    const auto assign = [&](const Points& points) {
        for (size_t index = 0; index < count; ++index) {
            graph.assign(variables[index].re.node, points[index].re.settled(graph, type));
            graph.assign(variables[index].im.node, points[index].im.settled(graph, type));
        }
        return points;
    };
    graph.begin_if(condition.node());
    const Points first = assign(chosen());
    graph.begin_else();
    const Points second = assign(otherwise());
    graph.end_if();
    // Zeros that both ways have should still simplify what follows.
    for (size_t index = 0; index < count; ++index) {
        for (const auto part : {&Complex::re, &Complex::im}) {
            if ((first[index].*part).is_zero() && (second[index].*part).is_zero()) {
                variables[index].*part = 0;
            }
        }
    }
    return variables;
}

}  // namespace gpuship::codegen
