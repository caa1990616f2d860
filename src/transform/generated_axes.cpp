#include "transform/generated_axes.hpp"

#include "codegen/chirp.hpp"
#include "transform/convolver.hpp"
#include "transform/generated_pass.hpp"
#include "transform/recipe.hpp"

namespace gpuship::transform {
namespace {

// The transforms along one axis, or along it and the next as the rows of one line.
struct AxisJob {
    Array source;
    Array target;
    size_t axis;
    codegen::Kind kind = codegen::Kind::Plain;
    bool has_rows = false;
};

class AxisPlanner {
public:
    AxisPlanner(LaunchList& list, const Spec& spec, size_t candidate)
        : list_(list),
          spec_(spec),
          card_(card_of(list.tables().context())),
          candidate_(candidate) {}

    // The complex transforms along axes `last` down to 1. Returns the array that has the result.
    Array add_complex(Array source, const Array& target, size_t last) {
        for (size_t axis = last; axis > 0; --axis) {
            if (source.shape.extents[axis] == 1 && (axis != 3 || spec_.points != 1)) {
                continue;
            }
            AxisJob job{source, target, axis};
            std::vector<Recipe> recipes = recipes_for(job);
            if (has_plane(source, axis) && has_plane(target, axis)) {
                const AxisJob both{source, target, axis - 1, job.kind, true};
                std::vector<Recipe> together = recipes_for(both);
                if (!together.empty() &&
                    together[0].seconds <
                        recipes[0].seconds + recipes_for({target, target, axis - 1})[0].seconds) {
                    job = both;
                    recipes = std::move(together);
                    --axis;
                }
            }
            add(job, recipes);
            source = target;
        }
        return source;
    }

    void add_real(const Array& source, const Array& target, codegen::Kind kind) {
        const AxisJob job{source, target, 3, kind};
        add(job, recipes_for(job));
    }

private:
    static bool has_plane(const Array& array, size_t axis) {
        const Strided& shape = array.shape;
        return axis > 1 && shape.extents[axis - 1] > 1 && shape.extents[axis] > 1 &&
               shape.strides[axis - 1] == shape.extents[axis] * shape.strides[axis];
    }

    // A complex transform that fits in its target needs no other array.
    [[nodiscard]] bool works_in_target(const AxisJob& job, int64_t middle_length) const {
        return job.kind == codegen::Kind::Plain &&
               middle_length == job.target.shape.extents[job.axis] &&
               !list_.is_same(job.source.store, job.target.store);
    }

    [[nodiscard]] Strided middle_of(const AxisJob& job, int64_t length) const {
        return works_in_target(job, length)
                   ? job.target.shape
                   : job.target.with_extent(job.axis, length).shape.packed();
    }

    [[nodiscard]] std::vector<Recipe> recipes_for(const AxisJob& job) const {
        const Strided& source = job.source.shape;
        const Strided& target = job.target.shape;
        const size_t inner = job.has_rows ? job.axis + 1 : job.axis;
        const auto is_other = [&](size_t axis) { return axis < job.axis || axis > inner; };
        const Element complex = spec_.input_type.as_complex();
        const bool is_plain = job.kind == codegen::Kind::Plain;
        const Conjugation conjugation = !is_plain                      ? Conjugation::Never
                                        : !spec_.is_real()             ? Conjugation::IfInverse
                                        : spec_.output_type.is_complex ? Conjugation::Never
                                                                       : Conjugation::Always;
        PassShape shape;
        shape.kind = job.kind;
        shape.row_length = job.has_rows ? source.extents[inner] : 0;
        shape.length = std::max(source.extents[job.axis], target.extents[job.axis]) *
                       std::max<int64_t>(shape.row_length, 1);
        if (!is_plain) {
            shape.length = spec_.lengths[spec_.rank - 1];
        }
        shape.source = {is_plain ? complex : spec_.input_type, source.strides[inner], conjugation};
        shape.target = {is_plain ? complex : spec_.output_type, target.strides[inner], conjugation};
        shape.scales = !is_scaled_;
        for (size_t axis = 0; axis < source.extents.size(); ++axis) {
            if (is_other(axis)) {
                shape.axes.push_back(
                    {source.extents[axis], {source.strides[axis], target.strides[axis]}});
            }
        }
        const auto middle_steps = [&](int64_t length) {
            const Strided middle = middle_of(job, length);
            std::vector<int64_t> steps;
            for (size_t axis = 0; axis < source.extents.size(); ++axis) {
                if (is_other(axis)) {
                    steps.push_back(middle.strides[axis]);
                }
            }
            steps.push_back(middle.strides[job.axis]);
            return steps;
        };
        return rank_recipes({shape, middle_steps}, card_);
    }

    // The chirp, and the bins of what the inputs are convolved with.
    GeneratedArguments add_chirp_tables(const Recipe& recipe) {
        Tables& tables = list_.tables();
        const PassShape& first = recipe.passes.front();
        const codegen::Chirp chirp(
            {first.whole_length, first.source.count, recipe.passes.back().target.count});
        GeneratedArguments arguments;
        arguments.chirp = tables.add(first.whole_length, [&](int64_t n) { return chirp.at(n); });
        std::byte* response = tables.add(recipe.middle_length, [&](int64_t n) {
            return chirp.impulse_at(n, recipe.middle_length);
        });
        const Analyser analyse(tables, recipe.lengths);
        analyse_now(tables.context(), [&](driver::Stream stream) { analyse(response, 1, stream); });
        arguments.responses = response;
        return arguments;
    }

    void add(const AxisJob& job, const std::vector<Recipe>& recipes) {
        // Candidates take the recipes in turn, if there are several, and then other schedules.
        const size_t choices = std::min(recipes.size(), candidate_count / 2);
        const Recipe& recipe = recipes.at(candidate_ % choices);
        Store middle = job.target.store;
        if (recipe.passes.size() > 1 && !works_in_target(job, recipe.middle_length)) {
            middle = list_.scratch(Store::Axis, middle_of(job, recipe.middle_length)).store;
        }
        const GeneratedArguments arguments =
            recipe.is_chirped ? add_chirp_tables(recipe) : GeneratedArguments{};
        for (size_t index = 0; index < recipe.passes.size(); ++index) {
            const PassShape& shape = recipe.passes[index];
            const GeneratedPass<> pass(list_.tables(), shape,
                                       recipe.schedule_of(index, card_, candidate_ / choices));
            list_.add(index == 0 ? job.source.store : middle,
                      index + 1 == recipe.passes.size() ? job.target.store : middle, shape.scales,
                      [=](const Operands& operands) { pass(operands, arguments); });
        }
        is_scaled_ = true;
    }

    LaunchList& list_;
    const Spec& spec_;
    codegen::Card card_;
    size_t candidate_;
    bool is_scaled_ = false;
};

}  // namespace

void add_generated(LaunchList& list, const Spec& spec, const Arrays& arrays, size_t candidate) {
    AxisPlanner planner(list, spec, candidate);
    if (!spec.is_real()) {
        planner.add_complex(arrays.input, arrays.output, 3);
    } else if (spec.output_type.is_complex) {
        planner.add_real(arrays.input, arrays.output, codegen::Kind::RealForward);
        planner.add_complex(arrays.output, arrays.output, 2);
    } else {
        planner.add_real(planner.add_complex(arrays.input, arrays.spectrum, 2), arrays.output,
                         codegen::Kind::RealInverse);
    }
}

}  // namespace gpuship::transform
