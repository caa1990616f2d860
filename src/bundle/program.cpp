#include "bundle/program.hpp"

#include "bundle/document.hpp"
#include "core/error.hpp"

namespace gpuship::bundle {
namespace {

constexpr std::string_view record_prefix = "gpuship-program-";

}  // namespace

bool Program::uses(const Feature& feature) const {
    return std::ranges::count(links, feature.library) != 0 ||
           std::ranges::count(on_demand.features, &feature) != 0 ||
           std::ranges::any_of(
               sets, [&](const std::string& set) { return set.ends_with(cat("/", feature.name)); });
}

bool Program::needs(const Part& part) const {
    switch (part.role) {
        case Role::Extra:
            return std::ranges::count(links, part.library) != 0;
        case Role::Called:
            return std::ranges::count(parts, &part) != 0 ||
                   std::ranges::count(parts, part.library, &Part::library) == 0;
        default:
            return true;
    }
}

bool is_needed(const Part& part, std::span<const Program> programs) {
    const auto uses_it = [&](const Program& one) { return one.uses(feature_of(part.library)); };
    return std::ranges::none_of(programs, uses_it)
               ? Program().needs(part)
               : std::ranges::any_of(
                     programs, [&](const Program& one) { return uses_it(one) && one.needs(part); });
}

std::optional<int> parse_toolkit(std::string_view text) {
    const std::optional<Version> version = Version::parse(text);
    if (!version || version->size() < 2 || (*version)[0] < 1 || (*version)[0] > 99 ||
        (*version)[1] > 99) {
        return std::nullopt;
    }
    return 1000 * (*version)[0] + 10 * (*version)[1];
}

std::string record_name(const Program& program) {
    return cat(record_prefix, program.name, ".json");
}

std::string record_text(const Program& program) {
    Json json = {{"format", format_version}, {"program", program.name}};
    for (const std::string& name : program.libraries) {
        json["libraries"].push_back(name);
    }
    if (program.toolkit != 0) {
        json["toolkit"] = cuda_version_text(program.toolkit);
    }
    if (program.least_driver) {
        json["least_driver"] = program.least_driver->text();
    }
    for (const Architectures& kernels : program.kernels) {
        json["architectures"].push_back(kernels.text());
    }
    for (const Library library : program.links) {
        json["links"].push_back(lowercase(library_name(library)));
    }
    for (const Part* part : program.parts) {
        json["parts"].push_back(part->stem);
    }
    if (!program.on_demand.features.empty()) {
        write_on_demand(program.on_demand, json["on_demand"]);
    }
    for (const std::string& set : program.sets) {
        json["sets"].push_back(set);
    }
    return json.dump(2) + "\n";
}

std::vector<Path> find_records(const Path& root) {
    std::vector<Path> records = platform::list_folder(root / "cuda");
    std::erase_if(records, [](const Path& path) {
        const std::string name = lowercase(platform::to_utf8(path.filename()));
        return !name.starts_with(record_prefix) || !name.ends_with(".json");
    });
    return records;
}

Program read_record(const Path& path) {
    const Document document(path);
    const Json& json = document.root();
    Program program;
    program.name = plain_text(document.text(json, "program"));
    program.libraries = document.texts(json, "libraries");
    if (!std::ranges::all_of(program.libraries, is_plain_name)) {
        document.fail("\"libraries\" has a name that is not of a file in the program's folder");
    }
    if (json.contains("toolkit")) {
        program.toolkit = parse_toolkit(document.text(json, "toolkit")).value_or(0);
        if (program.toolkit == 0) {
            document.fail("\"toolkit\" is not a version such as 12.4");
        }
    }
    if (json.contains("least_driver")) {
        program.least_driver = Version::parse(document.text(json, "least_driver"));
        if (!program.least_driver) {
            document.fail("\"least_driver\" is not a version such as 551.61");
        }
    }
    for (const std::string& text : document.texts(json, "architectures")) {
        if (problem_of([&] { program.kernels.push_back(Architectures::parse("", text)); })) {
            document.fail(cat("\"", text, "\" is not a list of architectures such as 75-real;90"));
        }
    }
    for (const std::string& name : document.texts(json, "links")) {
        const std::optional<Library> library = find_library(name);
        if (!library || find_release(*library, program.toolkit / 1000) == nullptr) {
            document.fail(cat("this program does not know a library \"", name, "\" for CUDA ",
                              program.toolkit / 1000));
        }
        program.links.push_back(*library);
    }
    for (const std::string& stem : document.texts(json, "parts")) {
        if (const Part* part = find_part(stem)) {
            program.parts.push_back(part);
        }
    }
    if (json.contains("on_demand")) {
        program.on_demand = read_on_demand(document, json["on_demand"]);
    }
    program.sets = document.texts(json, "sets");
    return program;
}

std::vector<Program> readable_records(const Path& root) {
    std::vector<Program> programs;
    for (const Path& path : find_records(root)) {
        problem_of([&] { programs.push_back(read_record(path)); });
    }
    return programs;
}

}  // namespace gpuship::bundle
