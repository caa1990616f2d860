#include "support/selftest.hpp"

#include <gpuship/start.h>

#include <chrono>
#include <cmath>
#include <iterator>

#include "loader/libraries.hpp"
#include "runtime/availability.hpp"
#include "support/known_answers.hpp"
#include "support/outcome.hpp"

namespace gpuship::support {
namespace {

// Two digits, such as "1.2e-7", whatever the host's locale.
std::string error_text(double error) {
    if (!std::isfinite(error) || error == 0) {
        return error == 0 ? "0" : "not a number";
    }
    const auto exponent = static_cast<int>(std::floor(std::log10(error)));
    const auto tenths = static_cast<int>(error / std::pow(10, exponent - 1));
    return cat(tenths / 10, ".", tenths % 10, "e", exponent);
}

class Run {
public:
    // `step` may fill in more of the check's record. Returns whether it passed.
    template <typename Step>
    bool check(const char* name, const char* backend, const Step& step) {
        const auto start = std::chrono::steady_clock::now();
        Json json =
            object_of({{"name", name}, {"backend", *backend == '\0' ? Json() : Json(backend)}});
        const Problem problem = problem_of([&] { step(json); });
        const auto time = std::chrono::steady_clock::now() - start;
        json["passed"] = !problem;
        json["milliseconds"] = std::chrono::duration_cast<std::chrono::milliseconds>(time).count();
        add_outcome(json, problem);
        checks_.push_back(std::move(json));
        first_failure_ = first_failure_ ? first_failure_ : problem;
        return !problem;
    }

    [[nodiscard]] Selftest finish(bool as_json) const {
        Json json = object_of({{"passed", !first_failure_}});
        add_outcome(json, first_failure_, "Every check passed.");
        json["checks"] = checks_;
        return {first_failure_, as_json ? json_text(json) : text(json)};
    }

private:
    static std::string text(const Json& json) {
        std::string result =
            cat(json["passed"] ? "Self-test passed.\n"
                               : cat("Self-test failed. ", text_at(json, "message"),
                                     "\nWhat to do: ", text_at(json, "remedy"), "\n"));
        for (const Json& check : json["checks"]) {
            const std::string backend = text_at(check, "backend");
            result += cat(check["passed"] ? "  ok      " : "  FAILED  ", text_at(check, "name"),
                          backend.empty() ? "" : cat(" (", backend, ")"), ", ",
                          text_at(check, "milliseconds"), " ms",
                          check.contains("error") ? ", error " + error_text(check["error"]) : "",
                          check["passed"] ? ""
                                          : cat(": ", text_at(check, "status"), ". ",
                                                text_at(check, "message")),
                          "\n");
            for (const Json& path : check.value("adopted", Json::array())) {
                result += cat(
                    "            adopted from the host program: ", path.get<std::string>(), "\n");
            }
        }
        return result;
    }

    Json checks_ = Json::array();
    Problem first_failure_;
};

void check_answer(const KnownAnswer& answer, const std::shared_ptr<runtime::Context>& context,
                  int32_t backend, Json& json) {
    const double error = answer.run(context, backend);
    json["error"] = error;
    if (!(error <= known_answer_tolerance)) {
        throw Error(GPU_ERROR_WRONG_RESULT,
                    cat("The ", context->device().facts().name, " gave a wrong answer in the ",
                        answer.name, " test; its relative error is ", error_text(error)));
    }
}

// Of NVIDIA's library for `feature`.
bool is_expected_to_work(const bundle::Feature& feature) {
    const loader::Selection& chosen = loader::selection();
    const bool is_required = (chosen.target.required_features & feature.bit) != 0;
    return is_required
               ? runtime::needs_library(feature)
               : std::ranges::count(chosen.sets, &feature, &bundle::LibrarySet::feature) > 0;
}

void check_origins(const loader::OriginWatch& watch, Json& json) {
    json["adopted"] = Json::array();
    for (const bundle::LibrarySet& set : loader::loaded_sets()) {
        for (const bundle::SetFile& file : set.files) {
            const Json path = plain_text(platform::to_utf8(file.path));
            if (file.adopted &&
                std::count(json["adopted"].begin(), json["adopted"].end(), path) == 0) {
                json["adopted"].push_back(path);
            }
        }
    }
    std::vector<platform::Path> strangers = loader::strangers_at_first_use();
    std::ranges::copy(watch.strangers(), std::back_inserter(strangers));
    if (!strangers.empty()) {
        throw loader::from_outside(strangers.front());
    }
}

}  // namespace

Selftest selftest(bool as_json) {
    const loader::OriginWatch watch;
    Run run;
    std::shared_ptr<runtime::Context> context;
    // The context comes first, so that the card is started once and not twice.
    const bool card_works = run.check("card", "", [&](Json&) {
        context = runtime::Context::open({});
        runtime::require_working_card();
    });
    if (card_works) {
        for (const KnownAnswer& answer : known_answers()) {
            const auto check = [&](int32_t backend, const char* name) {
                run.check(answer.name, name,
                          [&](Json& json) { check_answer(answer, context, backend, json); });
            };
            const bundle::Feature& feature = *bundle::find_feature(answer.feature);
            if (answer.feature == GPU_FEATURE_FFT) {
                check(GPU_BACKEND_BUILTIN, "built-in");
            }
            if (is_expected_to_work(feature)) {
                check(GPU_BACKEND_VENDOR, bundle::library_name(feature.library));
            }
        }
        run.check("origins", "", [&](Json& json) { check_origins(watch, json); });
    }
    return run.finish(as_json);
}

}  // namespace gpuship::support
