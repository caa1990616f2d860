#include "loader/programs.hpp"

#include <atomic>

#include "loader/options.hpp"

namespace gpuship::loader {
namespace {

constinit std::atomic<uint32_t> declared{0};

uint32_t bit_of(Link link) {
    const auto generation = static_cast<size_t>(link.cuda - generations.back().cuda);
    return 1U << (generation * bundle::libraries.size() + static_cast<size_t>(link.library));
}

}  // namespace

std::vector<bundle::Program> read_programs() {
    std::vector<bundle::Program> programs;
    for (const platform::Path& path : bundle::find_records(options().folder)) {
        programs.push_back(bundle::read_record(path));
    }
    if (options().program.has_needs()) {
        programs.push_back(options().program);
    }
    return programs;
}

void declare(Link link) noexcept { declared |= bit_of(link); }

std::vector<Link> links_of(const std::vector<bundle::Program>& programs) {
    uint32_t bits = declared;
    for (const bundle::Program& program : programs) {
        for (const bundle::Library library : program.links) {
            bits |= bit_of({library, program.toolkit / 1000});
        }
    }
    std::vector<Link> links;
    for (const Generation& generation : generations) {
        for (const bundle::Library library : bundle::libraries) {
            if ((bits & bit_of({library, generation.cuda})) != 0) {
                links.push_back({library, generation.cuda});
            }
        }
    }
    return links;
}

}  // namespace gpuship::loader
