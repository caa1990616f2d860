// `gpuship bundle`, and the manifests that it writes.
#include "scenarios/common.hpp"

using namespace testing;

namespace {

Outcome bundle(const App& source, const std::string& features, const App& target) {
    return run(built_program("gpuship"), {"bundle", "--from", utf8(source.root()), "--features",
                                          features, "--to", utf8(target.root())});
}

int64_t files_in(const Path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

}  // namespace

TEST_CASE("bundle copies just what is needed of both generations") {
    const App source;
    source.ship("13", "cufft", "nvidia/cu13/bin/x86_64");
    source.ship("13", "cublas", "nvidia/cu13/bin/x86_64");
    source.ship("13", "cudnn", "v9.19/bin/13.0");
    source.ship("12", "", "v12.9/lib64");
    write_file(source.path("a/stubs") / file_name("cufft", 12), "stub");
    const App app;
    CHECK(bundle(source, "fft,conv", app).exit_code == 0);
    for (const std::string cuda : {"12", "13"}) {
        // cuFFT, cuBLASLt, seven parts of cuDNN and two manifests
        CHECK(files_in(app.path("cuda/" + cuda)) == 11);
        CHECK((read_file(app.path("cuda/" + cuda) / file_name("cudnn", 9)) ==
               read_file(fakes_dir(cuda) / file_name("cudnn", 9))));
    }
    const Json manifest = Json::parse(read_file(app.path("cuda/12/gpuship-conv.json")));
    CHECK(manifest["format"] == 1);
    CHECK(manifest["version"] == "9.10.2.1");
    CHECK(manifest["least_capability"] == "5.0");
    CHECK(manifest["files"].size() == 8);
    CHECK(bundle(source, "fft,conv", app).output.find("Copying") == std::string::npos);
    CHECK(run_on_standins({"selftest", "--dir", utf8(app.root())}).exit_code == 0);
}

TEST_CASE("bundle refuses an incomplete source by name and writes nothing") {
    const App source;
    const App app;
    source.ship("13", "cufft", "lib");
    Outcome outcome = bundle(source, "fft,gemm", app);
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, "no cuBLAS", "CUDA 13");
    source.ship("13", "", "lib");
    fs::remove(source.path("lib") / file_name("cudnn_heuristic", 9));
    outcome = bundle(source, "fft,conv", app);
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, file_name("cudnn_heuristic", 9) + " is missing");
    CHECK(files_in(app.root()) == 0);
}

TEST_CASE("a manifest survives an editor and a bad one is refused clearly") {
    const App app;
    bundle_from("13", "fft", app);
    const Path path = app.path("cuda/13/gpuship-fft.json");
    const Json good = Json::parse(read_file(path));
    const auto check = [&](const std::string& text, const std::string& status,
                           const std::string& words) {
        write_file(path, text);
        const Json report =
            Json::parse(run_on_standins({"doctor", "--json", "--dir", utf8(app.root())}).output);
        CHECK(report["status"] == status);
        CHECK_SAYS(report["message"], words);
    };
    const auto with = [&](const char* pointer, const Json& value) {
        Json changed = good;
        changed[Json::json_pointer(pointer)] = value;
        return changed.dump();
    };
    check("\xEF\xBB\xBF" + with("/a later key", 1) + "\r\n", "GPU_OK", "ready");
    check(with("/format", 2), "GPU_ERROR_LIBRARY_MISMATCH", "format 2");
    check(with("/os", on_windows ? "linux" : "windows"), "GPU_ERROR_LIBRARY_MISMATCH",
          "another operating system");
    check(with("/files/0/name", "../x"), "GPU_ERROR_LIBRARY_DAMAGED", "its own folder");
    check(with("/files/0/size", -1), "GPU_ERROR_LIBRARY_DAMAGED", "\"size\"");
    check(std::string(30'000, '[') + std::string(30'000, ']'), "GPU_ERROR_LIBRARY_DAMAGED",
          "not a JSON object");
    check(good.dump().substr(0, 40), "GPU_ERROR_LIBRARY_DAMAGED", "not a JSON object");
    check(good.dump() + std::string(70'000, ' '), "GPU_ERROR_LIBRARY_DAMAGED", "larger than");
}
