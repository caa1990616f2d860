// Times many schedules of single passes, and prints each as a row of CSV with what the model
// counts for it. fit_model.py turns those rows into the weights of codegen/schedule_model.cpp.
#include <CLI/CLI.hpp>
#include <future>
#include <iostream>
#include <random>

#include "codegen/schedule_search.hpp"
#include "ops/spread.hpp"
#include "plan/policy.hpp"
#include "transform/generated_pass.hpp"
#include "transform/recipe.hpp"

namespace {

using namespace gpuship;
using transform::PassShape;

constexpr int64_t points = int64_t{1} << 26;
constexpr int64_t array_bytes = 20 * points;

// "c2c:1000", "z2z:1000", "r2c:243" and so on, or "conv:2048". A length that needs several passes
// gives each of them.
std::vector<PassShape> passes_of(const std::string& text, const codegen::Card& card) {
    const std::string kind = text.substr(0, text.find(':'));
    const bool is_double = kind.find('z') != std::string::npos;
    PassShape shape;
    shape.length = std::stoll(text.substr(kind.size() + 1));
    shape.source.type = {is_double, kind[0] != 'r' && kind[0] != 'd'};
    shape.target.type = {is_double, kind[2] != 'r' && kind[2] != 'd'};
    shape.kind = kind == "conv"                  ? codegen::Kind::Convolution
                 : !shape.source.type.is_complex ? codegen::Kind::RealForward
                 : !shape.target.type.is_complex ? codegen::Kind::RealInverse
                                                 : codegen::Kind::Plain;
    shape.scales = true;
    if (shape.kind == codegen::Kind::Plain) {
        shape.source.conjugation = shape.target.conjugation = transform::Conjugation::IfInverse;
    }
    const codegen::Job line{.kind = shape.kind, .length = shape.length, .source{}, .target{}};
    shape.axes = {{points / shape.length, {line.inputs(), line.outputs()}}};
    const auto middle_steps = [](int64_t length) { return std::vector<int64_t>{length, 1}; };
    return transform::rank_recipes({shape, middle_steps}, card).at(0).passes;
}

struct Entry {
    std::string name;
    PassShape shape;
    codegen::Schedule schedule;
    size_t rank = 0;
    std::unique_ptr<transform::Tables> tables;
    std::optional<transform::GeneratedPass<>> pass;
};

// The model's first few choices, and others at random among those that it does not rule out.
void add_entries(std::deque<Entry>& entries, const std::string& name, const PassShape& shape,
                 const codegen::Card& card, size_t count, std::mt19937& random) {
    std::vector<codegen::Schedule> all;
    codegen::for_each_schedule(job_of(shape), card, 8,
                               [&](const auto& found) { all.push_back(found); });
    std::ranges::stable_sort(all, {}, &codegen::Schedule::seconds);
    std::erase_if(
        all, [&, best = all[0].seconds](const auto& other) { return other.seconds > 1.35 * best; });
    std::set<size_t> ranks{0};
    while (ranks.size() < std::min(count, all.size())) {
        const double share = std::pow(std::uniform_real_distribution<>()(random), 2);
        ranks.insert(static_cast<size_t>(share * static_cast<double>(all.size())));
    }
    for (const size_t rank : ranks) {
        entries.push_back({name, shape, all[rank], rank, nullptr, {}});
    }
}

void print(const Entry& entry, double milliseconds) {
    const codegen::Job job = job_of(entry.shape);
    const codegen::Schedule& schedule = entry.schedule;
    const codegen::Tally tally = tally_of(job, schedule);
    std::string radices;
    for (const int radix : schedule.radices) {
        radices += cat(radices.empty() ? "" : "x", radix);
    }
    const auto row = [](const auto& first, const auto&... rest) {
        ((std::cout << first) << ... << (',' + std::to_string(rest))) << std::endl;
    };
    row(entry.name + ',' + radices, entry.rank, job.length, job.is_double,
        static_cast<int>(schedule.folding), schedule.is_chirped, schedule.lines,
        schedule.block.threads, schedule.block.resident, schedule.stages_source,
        schedule.stages_target, divide_up(job.lines, schedule.lines), tally.instructions,
        tally.arithmetic, tally.shared_turns, tally.table_turns, tally.global_turns[0],
        tally.global_turns[1], tally.bytes, tally.mirrored_bytes, tally.split_sectors,
        tally.column_pieces[0], tally.column_pieces[1], tally.thread_instructions, tally.held,
        tally.widest, tally.shared_bytes, 1e3 * schedule.seconds, milliseconds);
}

// Each thread has a context, so that they compile side by side.
void compile_all(std::deque<Entry>& entries, const std::vector<ops::SharedContext>& contexts) {
    std::atomic<size_t> next{0};
    std::vector<std::future<void>> threads;
    threads.reserve(contexts.size());
    for (const ops::SharedContext& context : contexts) {
        threads.push_back(std::async(std::launch::async, [&] {
            for (size_t index = 0; (index = next++) < entries.size();) {
                Entry& entry = entries[index];
                entry.tables =
                    std::make_unique<transform::Tables>(*context, entry.shape.is_double());
                context->plan(
                    0, [&] { entry.pass.emplace(*entry.tables, entry.shape, entry.schedule); });
            }
        }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
}

void time_all(const std::deque<Entry>& entries, device::Context& context) {
    const device::DeviceMemory source(context.device(), 2 * array_bytes);
    const device::DeviceMemory target(context.device(), 2 * array_bytes);
    const std::vector<float> noise = ops::noise_of<float>(array_bytes / 4 / 64);
    for (int64_t part = 0; part < 128; ++part) {
        context.upload(source.get() + part * array_bytes / 64, std::as_bytes(std::span(noise)));
    }
    const device::Event start(context.device(), driver::create_event(true));
    const device::Event end(context.device(), driver::create_event(true));
    transform::GeneratedArguments arguments;
    arguments.chirp = arguments.responses = source.get();
    driver::Stream stream = context.stream();
    for (const Entry& entry : entries) {
        const transform::Operands operands{
            source.get(), target.get(), entry.shape.axes[0].extent, false, 1, stream};
        (*entry.pass)(operands, arguments);
        driver::record(start.get(), stream);
        (*entry.pass)(operands, arguments);
        (*entry.pass)(operands, arguments);
        driver::record(end.get(), stream);
        driver::synchronize(stream);
        print(entry, driver::elapsed_milliseconds(start.get(), end.get()) / 2);
    }
}

}  // namespace

int main(int count, char** arguments) try {
    CLI::App app("Times schedules of generated kernels on about 2^26 points.");
    std::vector<std::string> shapes;
    size_t tries = 20;
    app.add_option("shapes", shapes, "Such as c2c:1000 r2c:243 z2d:48000 conv:2048")->required();
    app.add_option("--tries", tries, "Schedules for each pass");
    CLI11_PARSE(app, count, arguments)

    std::vector<ops::SharedContext> contexts(std::thread::hardware_concurrency());
    std::ranges::generate(contexts, [] { return plan::open_context({}); });
    device::Context& first = *contexts[0];
    codegen::Card card;
    first.plan(0, [&] { card = transform::card_of(first); });
    std::mt19937 random(std::random_device{}());
    std::deque<Entry> entries;
    for (const std::string& text : shapes) {
        int number = 0;
        for (const PassShape& shape : passes_of(text, card)) {
            add_entries(entries, cat(text, "/", number++), shape, card, tries, random);
        }
    }
    compile_all(entries, contexts);
    std::cout << "multiprocessors=" << card.multiprocessors << " clock_hertz=" << card.clock_hertz
              << " bytes_per_second=" << card.bytes_per_second
              << " double_slowness=" << card.double_slowness
              << " card_shared_bytes=" << card.shared_bytes << '\n'
              << "pass,radices,rank,length,is_double,folding,is_chirped,lines,threads,resident,"
                 "stages_source,stages_target,blocks,instructions,arithmetic,shared_turns,"
                 "table_turns,load_turns,store_turns,bytes,mirrored_bytes,split_stores,load_pieces,"
                 "store_pieces,"
                 "thread_instructions,held,widest,shared_bytes,model,measured\n";
    first.plan(0, [&] { time_all(entries, first); });
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
