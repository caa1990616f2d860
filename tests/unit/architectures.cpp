// The rules are those of the CUDA programming guide, on binary and PTX compatibility.
#include "core/architectures.hpp"

#include "core/error.hpp"
#include "support/checks.hpp"

using namespace gpuship;

TEST_CASE("GPU code runs where CUDA's rules say") {
    const auto cards_for = [](const char* text) {
        std::string cards;
        for (const int capability : {50, 52, 61, 75, 80, 86, 89, 90, 100, 103, 120}) {
            cards += Architectures::parse("", text).run_on(capability) ? cat(capability, " ") : "";
        }
        return cards;
    };
    CHECK(cards_for("52-real;60-real;61-real;75-real") == "52 61 75 ");
    CHECK(cards_for("sm_70,sm_86") == "75 86 89 ");
    CHECK(cards_for("86") == "86 89 90 100 103 120 ");
    CHECK(cards_for("compute_90 50-real") == "50 52 90 100 103 120 ");
    CHECK(cards_for("90a;100a") == "90 100 ");
    CHECK(cards_for("100f") == "100 103 ");
    CHECK(cards_for("87-real;72-real") == "");
}

TEST_CASE("a list of architectures is written as it is read and nonsense is refused") {
    const Architectures codes = Architectures::parse("", "61-real;90a;120-virtual;61-real");
    CHECK(codes.text() == "61-real;90a-real;90a-virtual;120-virtual");
    CHECK(Architectures::parse("", codes.text()) == codes);
    for (const char* text :
         {"", ";", "all", "8.6", "-75", "75-", "7", "75b", "sm_75-real", "99999999999"}) {
        const Problem problem = problem_of([&] { Architectures::parse("the list", text); });
        CHECK_SAYS(problem ? problem->cause : text, "Invalid argument: the list");
    }
}
