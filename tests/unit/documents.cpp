// The docs, held to the code.
#include <regex>

#include "core/status.hpp"
#include "support/sandbox.hpp"

using namespace testing;

namespace {

std::string document(const char* name) {
    std::string text = read_file(source_dir() / name);
    std::erase(text, '\r');
    return text;
}

// Each match of a pattern with a name and then a number.
std::vector<std::pair<std::string, int>> enumerators(const char* pattern) {
    const std::string header = document("include/gpuship/status.h");
    const std::regex expression(pattern);
    std::vector<std::pair<std::string, int>> found;
    for (std::sregex_iterator match(header.begin(), header.end(), expression), end; match != end;
         ++match) {
        found.emplace_back((*match)[1], std::stoi((*match)[2]));
    }
    REQUIRE(found.size() > 10);
    return found;
}

}  // namespace

TEST_CASE("every status has a name and a row with its cause and remedy") {
    const std::string page = document("docs/troubleshooting.md");
    for (const auto& [name, value] : enumerators("(GPU_ERROR_\\w+) = (\\d+)")) {
        CHECK(gpu_status_name(value) == name);
        CHECK(gpuship::usual_remedy(value) != GPU_REMEDY_NONE);
        CHECK(std::regex_search(page,
                                std::regex("\\| `" + name + "` \\| [^|]{10,} \\| [^|]{10,} \\|")));
    }
    for (const auto& [name, value] : enumerators("(GPU_REMEDY_\\w+) = (\\d+)")) {
        CHECK(gpuship::remedy_of(value).name == name);
        CHECK_SAYS(page, "`" + name + "`");
    }
    CHECK(std::string(gpu_status_name(-5)) == "GPU_ERROR_UNKNOWN");
}

TEST_CASE("the README's example is the one that is compiled") {
    CHECK(document("README.md").find("```c\n" + document("examples/first.c") + "```") !=
          std::string::npos);
}
