// What generated kernels are made of, as the host evaluates it, and how they are fitted to cards.
#include <numeric>

#include "codegen/butterflies.hpp"
#include "codegen/evaluate.hpp"
#include "support/arrays.hpp"
#include "support/system.hpp"
#include "transform/pass_draft.hpp"
#include "transform/recipe.hpp"

using namespace gpuship;

namespace {

// Random expressions of a kernel's arguments, each beside its value in a few launches.
class IndexTrial {
public:
    explicit IndexTrial(uint64_t seed) : random_(seed) {
        for (size_t field = 0; field < fields_.wholes.size(); ++field) {
            const int64_t size = random_.pick<int64_t>({1, 7, 31, 1023, 65'535, INT32_MAX});
            const int64_t least = random_.chance(25) ? -size / 2 : 0;
            Term term{program_.whole(fields_.wholes.at(field), least, least + size)};
            for (size_t launch = 0; launch < launch_count; ++launch) {
                const int64_t value =
                    least + random_.pick({int64_t{0}, size, random_.between(0, size)});
                term.values.at(launch) = value;
                launches_.at(launch).wholes.at(field) = static_cast<int32_t>(value);
            }
            terms_.push_back(term);
        }
        for (Arguments& launch : launches_) {
            launch.divisor = kernels::Divisor::of(draw_divisor());
        }
        while (terms_.size() < term_count) {
            add_term();
        }
    }

    // A term is the index of a store, into an array that starts that far before its own slot. Two
    // more slots are stored to under a condition.
    void check() {
        for (size_t number = 0; number < term_count; ++number) {
            const codegen::Index& index = terms_[number].index;
            const codegen::Index& other = partner_of(number).index;
            program_.array(fields_.starts.at(number), codegen::Type::F64, 1).write(index, 1);
            const codegen::Array flags = program_.array(fields_.flags, codegen::Type::F64, 1);
            flags.write(static_cast<int64_t>(2 * number), 1, index < other);
            flags.write(static_cast<int64_t>(2 * number + 1), 1,
                        equal(index, other) | !(index < 5));
        }
        for (size_t launch = 0; launch < launch_count; ++launch) {
            check_launch(launch);
        }
    }

private:
    static constexpr size_t launch_count = 6;
    static constexpr size_t term_count = 24;

    struct Arguments {
        const void* table = nullptr;
        std::array<int32_t, 4> wholes{};
        kernels::Divisor divisor{};
        std::array<void*, term_count> starts{};
        void* flags = nullptr;
    };
    struct Term {
        codegen::Index index;
        std::array<int64_t, launch_count> values{};
    };

    int64_t draw_divisor() {
        return random_.pick<int64_t>({1, 2, 3, 12, 32, 61, 1000, 65'537, random_.between(1, 300),
                                      random_.between(1, INT32_MAX)});
    }
    Term draw_term() {
        return terms_[static_cast<size_t>(random_.between(0, std::ssize(terms_) - 1))];
    }
    [[nodiscard]] const Term& partner_of(size_t number) const {
        return terms_[number * 7 % term_count];
    }

    void add_term() {
        const Term first = draw_term();
        const Term second = draw_term();
        // The host holds an address in a double.
        const auto size_of = [](const Term& term) {
            return static_cast<double>(std::max(-term.index.least(), term.index.most()));
        };
        const auto add = [&](const codegen::Index& index, const auto& value_in) {
            Term term{index};
            for (size_t launch = 0; launch < launch_count; ++launch) {
                term.values.at(launch) = value_in(first.values.at(launch), second.values.at(launch),
                                                  int64_t{launches_.at(launch).divisor.value});
            }
            if (size_of(term) < 0x1p44 && terms_.size() < term_count) {
                terms_.push_back(term);
            }
        };
        using Whole = int64_t;
        const bool can_divide = first.index.least() >= 0 && first.index.most() <= INT32_MAX;
        const int64_t operation = random_.between(0, can_divide ? 9 : 5);
        if (operation <= 1) {
            const Whole factor = random_.pick({1, -1, 2, 6, 32, 1000});
            const Whole constant = random_.pick({0, 0, 1, -3, 64});
            add(first.index * factor + second.index + constant,
                [=](Whole a, Whole b, Whole) { return a * factor + b + constant; });
        } else if (operation == 2) {
            add(first.index - second.index, [](Whole a, Whole b, Whole) { return a - b; });
        } else if (operation == 3 && size_of(first) * size_of(second) < 0x1p40) {
            add(first.index * second.index, [](Whole a, Whole b, Whole) { return a * b; });
        } else if (operation == 4) {
            add(least_of(first.index, second.index),
                [](Whole a, Whole b, Whole) { return std::min(a, b); });
        } else if (operation == 5) {
            const auto [least, most] = std::ranges::minmax(first.values);
            add(first.index.within(least, most), [](Whole a, Whole, Whole) { return a; });
        } else if (operation == 6) {
            const codegen::Division parts =
                program_.divide(first.index, fields_.divisor, INT32_MAX);
            add(parts.quotient, [](Whole a, Whole, Whole divisor) { return a / divisor; });
            add(parts.remainder, [](Whole a, Whole, Whole divisor) { return a % divisor; });
        } else if (operation > 6) {
            const Whole divisor = draw_divisor();
            const codegen::Division parts = divide(first.index, divisor);
            add(parts.quotient, [=](Whole a, Whole, Whole) { return a / divisor; });
            add(parts.remainder, [=](Whole a, Whole, Whole) { return a % divisor; });
        }
    }

    void check_launch(size_t launch) {
        std::vector<double> found(3 * term_count);
        std::vector<double> expected(term_count, 1);
        Arguments& arguments = launches_.at(launch);
        arguments.flags = &found[term_count];
        bool is_in_range = true;
        for (size_t number = 0; number < term_count; ++number) {
            const Term& term = terms_[number];
            const int64_t value = term.values.at(launch);
            const int64_t other = partner_of(number).values.at(launch);
            is_in_range &= term.index.least() <= value && value <= term.index.most() &&
                           std::gcd(value, term.index.divisor()) == std::abs(term.index.divisor());
            const intptr_t start = reinterpret_cast<intptr_t>(&found[number]) - 8 * value;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            arguments.starts.at(number) = reinterpret_cast<void*>(start);
            expected.push_back(value < other ? 1 : 0);
            expected.push_back(value == other || value >= 5 ? 1 : 0);
        }
        REQUIRE(is_in_range);
        codegen::evaluate(program_, 0, &arguments, std::as_writable_bytes(std::span(found)));
        REQUIRE((found == expected));
    }

    testing::Random random_;
    Arguments fields_;
    codegen::Program program_{"test", true, {}, std::as_bytes(std::span(&fields_, 1))};
    std::array<Arguments, launch_count> launches_;
    std::vector<Term> terms_;
};

codegen::Card model_card(int kibibytes) {
    const bool is_large = kibibytes > 100;
    return {.capability = is_large ? 90 : 86,
            .multiprocessors = is_large ? 132 : 28,
            .bytes_per_second = is_large ? 3e12 : 3.4e11,
            .double_slowness = is_large ? 2 : 64,
            .block_shared_bytes = kibibytes * 1024,
            .shared_bytes = (kibibytes + 1) * 1024,
            .threads = is_large ? 2048 : 1536};
}

// Packed lines, one after the other.
struct LineJob {
    int64_t length;
    codegen::Kind kind = codegen::Kind::Plain;
    bool is_double = false;
    int64_t batch = std::max<int64_t>((1 << 24) / length, 1);

    [[nodiscard]] codegen::Job whole_job() const {
        codegen::Job job;
        job.kind = kind;
        job.length = length;
        return job;
    }

    [[nodiscard]] transform::Recipe best_recipe(const codegen::Card& card) const {
        const codegen::Job job = whole_job();
        transform::PassShape shape;
        shape.kind = kind;
        shape.length = length;
        shape.axes = {{batch, {job.inputs(), job.outputs()}}};
        shape.source.type = {is_double, kind != codegen::Kind::RealForward};
        shape.target.type = {is_double, kind != codegen::Kind::RealInverse};
        const auto middle_steps = [](int64_t middle) { return std::vector<int64_t>{middle, 1}; };
        const std::vector<transform::Recipe> ranked =
            transform::rank_recipes({shape, middle_steps}, card);
        REQUIRE_FALSE(ranked.empty());
        return ranked[0];
    }
};

bool has_factors_up_to(int64_t length, int64_t largest) {
    for (int64_t factor = 2; factor <= largest; ++factor) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

// By the kernel itself, unless its tables would take long to compute.
int64_t shared_bytes_of(const transform::PassShape& shape, const codegen::Schedule& schedule) {
    if (shape.twist_order > 1 << 20) {
        return tally_of(job_of(shape), schedule).shared_bytes;
    }
    const transform::GeneratedArguments fields{};
    transform::PassDraft draft("test", shape, schedule, fields,
                               std::as_bytes(std::span(&fields, 1)));
    draft.write(draft.array_ends());
    return draft.program().shared_bytes();
}

void check_schedule(const transform::PassShape& shape, const codegen::Schedule& schedule,
                    const codegen::Card& card) {
    const int64_t shared_bytes = shared_bytes_of(shape, schedule);
    const codegen::BlockShape& block = schedule.block;
    REQUIRE(shared_bytes <= card.block_shared_bytes);
    REQUIRE(shared_bytes * block.resident <= card.shared_bytes);
    REQUIRE((block.threads % 32 == 0 && block.threads <= 1024));
    REQUIRE((block.resident * block.threads <= card.threads && block.resident <= card.blocks));
    const codegen::Core core = core_of(job_of(shape), schedule.folding);
    if (schedule.is_chirped) {
        REQUIRE(schedule.points() >= core.inputs + core.outputs - 1);
    } else {
        REQUIRE(schedule.points() == core.length);
    }
}

void check_recipe(const LineJob& line, int kibibytes) {
    INFO("length ", line.length, ", kind ", static_cast<int>(line.kind), ", double ",
         line.is_double, ", batch ", line.batch, ", ", kibibytes, " KB");
    const codegen::Card card = model_card(kibibytes);
    const transform::Recipe recipe = line.best_recipe(card);
    const int64_t product = std::accumulate(recipe.lengths.begin(), recipe.lengths.end(),
                                            int64_t{1}, std::multiplies());
    const codegen::Job whole = line.whole_job();
    if (recipe.is_chirped) {
        REQUIRE(product >= whole.inputs() + whole.outputs() - 1);
        REQUIRE(recipe.passes.size() == 2 * recipe.lengths.size() - 1);
    } else {
        REQUIRE(product == line.length);
        REQUIRE(recipe.passes.size() == recipe.lengths.size());
    }
    // These fit a block of any card with room to spare, by their radices or by Bluestein's method.
    const int64_t points = line.length * (line.is_double ? 2 : 1);
    if (points <= (has_factors_up_to(line.length, 31) ? 4096 : 1024)) {
        REQUIRE(recipe.passes.size() == 1);
    }
    for (size_t pass = 0; pass < recipe.passes.size(); ++pass) {
        check_schedule(recipe.passes[pass], recipe.schedule_of(pass, card, 0), card);
    }
}

// In every kind and precision on every card, or else in one of those.
void check_recipes(int64_t length, bool is_thorough, testing::Random& random) {
    const int64_t drawn = random.between(0, 23);
    for (int choice = 0; choice < 24; ++choice) {
        if (is_thorough || choice == drawn) {
            LineJob line{length, static_cast<codegen::Kind>(choice % 3), choice / 3 % 2 == 1};
            line.batch = random.chance(25) ? std::min<int64_t>(line.batch, 3) : line.batch;
            check_recipe(line, std::array{48, 64, 99, 227}.at(static_cast<size_t>(choice / 6)));
        }
    }
}

}  // namespace

TEST_CASE("indices of generated kernels follow plain integers and keep to their ranges") {
    for (uint64_t seed = 0; seed < 1000; ++seed) {
        CAPTURE(seed);
        IndexTrial(seed).check();
    }
}

TEST_CASE("each generated butterfly is a DFT of about the operations that the model expects") {
    for (int radix = 1; radix <= codegen::largest_radix; ++radix) {
        CAPTURE(radix);
        struct Arguments {
            const void* table = nullptr;
            void* points = nullptr;
        } arguments;
        codegen::Program program("test", true, {}, std::as_bytes(std::span(&arguments, 1)));
        const codegen::Array array = program.array(arguments.points, codegen::Type::F64, 2);
        codegen::Points points;
        for (int index = 0; index < radix; ++index) {
            points.push_back(array.read_complex(index));
        }
        codegen::transform_points(points);
        for (int index = 0; index < radix; ++index) {
            array.write_complex(index, points[static_cast<size_t>(index)]);
        }

        testing::Values expected = testing::Random(1).values(radix, GPU_COMPLEX128);
        std::vector<std::complex<double>> numbers(expected.begin(), expected.end());
        arguments.points = numbers.data();
        codegen::evaluate(program, 0, &arguments, std::as_writable_bytes(std::span(numbers)));
        testing::dft(expected, {1, 1, radix}, false);
        CHECK(testing::relative_error({numbers.begin(), numbers.end()}, expected) < 1e-15);

        const std::vector<size_t> uses = program.graph().last_uses();
        const auto recorded = std::ranges::count_if(program.graph().nodes(), [&](const auto& node) {
            using codegen::Op;
            return uses[node.number] != 0 && node.type == codegen::Type::F64 &&
                   (node.op == Op::Add || node.op == Op::Subtract || node.op == Op::Multiply ||
                    node.op == Op::MultiplyAdd);
        });
        CAPTURE(recorded);
        CHECK(std::abs(codegen::butterfly_operations(radix) - recorded) <= recorded / 5);
    }
}

TEST_CASE("every length to 4200 has a recipe that fits the card") {
    const bool is_thorough = !testing::environment("GPUSHIP_SLOW_TESTS").empty();
    testing::Random random(1);
    for (int64_t length = 1; length <= 4200; ++length) {
        if (is_thorough || length <= 64 || random.chance(has_factors_up_to(length, 31) ? 30 : 8)) {
            check_recipes(length, is_thorough, random);
        }
    }
}

TEST_CASE("long lengths have a recipe that fits the card") {
    const bool is_thorough = !testing::environment("GPUSHIP_SLOW_TESTS").empty();
    testing::Random random(2);
    std::vector<int64_t> lengths = {INT32_MAX, INT32_MAX - 1, 1 << 30, 1'162'261'467,
                                    46'337 * 46'337};
    for (int count = is_thorough ? 100 : 30; count > 0; --count) {
        const int64_t most = INT32_MAX >> random.between(0, 18);
        lengths.push_back(random.between(most / 2, most));
        // Nearly all of those have a large prime factor.
        int64_t smooth = 1;
        while (smooth <= most / 61) {
            smooth *= random.pick({2, 2, 2, 3, 3, 5, 7, 13, 31, 61});
        }
        lengths.push_back(smooth);
    }
    for (const int64_t length : lengths) {
        check_recipes(length, is_thorough, random);
    }
}

TEST_CASE("a transform's recipe follows the card and the batch") {
    const auto schedule_on = [](const LineJob& line, const codegen::Card& card) {
        const codegen::Schedule schedule = line.best_recipe(card).schedule_of(0, card, 0);
        return std::tuple(schedule.radices, schedule.lines, schedule.block.threads);
    };
    // 96 KB of points
    CHECK(LineJob{12'000}.best_recipe(model_card(48)).passes.size() == 2);
    CHECK(LineJob{12'000}.best_recipe(model_card(227)).passes.size() == 1);

    const codegen::Card card = model_card(99);
    codegen::Card fast_memory = card;
    fast_memory.bytes_per_second *= 10;
    int by_card = 0;
    int by_batch = 0;
    for (const int64_t length : {60, 256, 360, 1000, 1024, 1200, 2187, 4096}) {
        const auto usual = schedule_on({length}, card);
        by_card += schedule_on({length}, fast_memory) != usual ? 1 : 0;
        by_batch += schedule_on({.length = length, .batch = 1}, card) != usual ? 1 : 0;
    }
    CHECK(by_card > 0);
    CHECK(by_batch > 0);

    // However idle that leaves a large card, a short line is not split.
    CHECK(LineJob{.length = 4096, .batch = 8}.best_recipe(model_card(227)).passes.size() == 1);
}
