// `gpuship bundle`, and the manifests that it writes.
#include <future>

#include "scenarios/common.hpp"
#include "support/dll_image.hpp"

using namespace testing;

namespace {

Outcome bundle(const App& source, const std::string& features, const App& target,
               const Words& more = {}) {
    Words arguments = {"bundle", "--from", utf8(source.root()), "--features",
                       features, "--to",   utf8(target.root())};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run(built_program("gpuship"), arguments);
}

bool is_whole(const App& app) {
    return run(built_program("gpuship"), {"verify", utf8(app.root())}).exit_code == 0;
}

// The contents of every file, by its path.
std::map<Path, std::string> snapshot(const Path& folder) {
    std::map<Path, std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        files[entry.path()] = entry.is_regular_file() ? read_file(entry.path()) : "";
    }
    return files;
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

TEST_CASE("bundle finds the licence in every layout and says what the bundle serves") {
    struct Layout {
        std::string libraries;
        std::string licence;
    };
    for (const Layout& layout : std::initializer_list<Layout>{
             {"v12.9/bin", "v12.9/EULA.txt"},
             {"v13.0/bin/x64", "v13.0/LICENSE"},
             {"libcufft-11.4-archive/lib", "libcufft-11.4-archive/LICENSE"},
             {"usr/lib/x86_64-linux-gnu", "usr/share/doc/libcufft11/copyright"},
             {"site/nvidia/cufft/bin", "site/nvidia_cufft_cu12-11.4.dist-info/License.txt"},
             {"venv/lib/python3/site-packages/nvidia/cu13/bin/x86_64",
              "venv/lib/python3/site-packages/nvidia_cufft-12.0.dist-info/licenses/License.txt"}}) {
        INFO(layout.libraries);
        const App source;
        const App app;
        source.ship("12", "cufft", layout.libraries);
        write_file(source.path(layout.libraries + "/LICENSE"), "The author's own licence");
        write_file(source.path(layout.licence), "NVIDIA's terms");
        const Outcome outcome = bundle(source, "fft", app);
        CHECK(outcome.exit_code == 0);
        CHECK(read_file(app.path("cuda/12/LICENSE-cuFFT.txt")) == "NVIDIA's terms");
        CHECK_SAYS(outcome.output, "[2/2] Copying", "fft: cuFFT for CUDA 12, ",
                   "Total: ", on_windows ? "Oldest driver: 528.33" : "Oldest driver: 525.60.13",
                   "Cards: Maxwell 5.0 5.2, Pascal");
    }
    const App source;
    const App app;
    source.ship("13", "cufft", "");
    CHECK_SAYS(bundle(source, "fft", app).output, "licence for cuFFT was not found",
               "Cards: Turing");
    write_file(source.path("terms"), "by hand");
    CHECK(bundle(source, "fft", app, {"--license", source.text("terms")}).exit_code == 0);
    CHECK(read_file(app.path("cuda/13/LICENSE-cuFFT.txt")) == "by hand");
}

TEST_CASE("bundle takes Windows files in any letter case and refuses two releases") {
    const App source;
    const App app;
    write_file(source.path("Bin/CUBLAS64_12.DLL"), dll_image("12.9.1"));
    write_file(source.path("Bin/cublaslt64_12.dll"), dll_image("12.4.5"));
    Outcome outcome = bundle(source, "gemm", app);
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, "CUBLAS64_12.DLL is version 12.9.1", "cublasLt64_12.dll is 12.4.5");
    write_file(source.path("Bin/cublaslt64_12.dll"), dll_image("12.9.1"));
    outcome = bundle(source, "gemm", app, {"--cuda", "12,13"});
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, "no cuBLAS", "CUDA 13");
    CHECK(files_in(app.root()) == 0);
    CHECK_SAYS(bundle(source, "gemm", app).output, "cuBLAS 12.9.1 for CUDA 12", "528.33");
    CHECK(Json::parse(read_file(app.path("cuda/12/gpuship-gemm.json")))["files"][0]["name"] ==
          "cublasLt64_12.dll");
    CHECK(is_whole(app));
}

TEST_CASE("bundle follows links and reads a release from a file's full name") {
    if (on_windows) {
        skip("these names are Linux's");
    }
    const App source;
    const App app;
    source.ship("13", "cublas", "store");
    fs::create_directory(source.path("lib"));
    fs::create_directory_symlink("..", source.path("lib/loop"));
    const auto link = [&](const std::string& name, const std::string& full_name) {
        fs::rename(source.path("store/" + name), source.path("store/" + full_name));
        fs::create_symlink("../store/" + full_name, source.path("lib/" + name));
    };
    link("libcublas.so.13", "libcublas.so.13.1.0.3");
    link("libcublasLt.so.13", "libcublasLt.so.13.0.2.14");
    CHECK_SAYS(bundle(source, "gemm", app).output, "13.1.0", "13.0.2", "one release");
    fs::remove(source.path("lib/libcublasLt.so.13"));
    fs::rename(source.path("store/libcublasLt.so.13.0.2.14"),
               source.path("store/libcublasLt.so.13"));
    link("libcublasLt.so.13", "libcublasLt.so.13.1.0.3");
    CHECK_SAYS(bundle(source, "gemm", app).output, "cuBLAS 13.1.0 for CUDA 13");
    CHECK(fs::is_regular_file(fs::symlink_status(app.path("cuda/13/libcublas.so.13"))));
}

TEST_CASE("bundle updates what differs and keeps the rest") {
    const App old_source;
    const App new_source;
    const App app;
    old_source.ship("other", "", "");
    old_source.ship("13", "cufft", "");
    new_source.ship("13", "", "");
    REQUIRE(bundle(old_source, "fft,gemm,conv", app).exit_code == 0);
    const auto stamp = fs::last_write_time(app.path("cuda/13"));
    CHECK(bundle(old_source, "fft,gemm,conv", app, {"--quiet"}).output == "");
    CHECK((fs::last_write_time(app.path("cuda/13")) == stamp));

    const auto before = snapshot(app.root());
    CHECK_SAYS(bundle(new_source, "conv", app).output, "also holds the feature \"gemm\"",
               "together");
    CHECK((snapshot(app.root()) == before));

    write_file(app.path("cuda/13/notes.txt"), "mine");
    CHECK(bundle(new_source, "gemm,conv", app).exit_code == 0);
    CHECK_FALSE(fs::exists(app.path("cuda/13") / file_name("cudnn_engines_tensor_ir", 9)));
    CHECK(read_file(app.path("cuda/13/notes.txt")) == "mine");
    fs::remove(app.path("cuda/13/notes.txt"));
    CHECK(fs::exists(app.path("cuda/13/gpuship-fft.json")));
    CHECK(is_whole(app));

    const Path damaged = app.path("cuda/13") / file_name("cufft", 12);
    write_file(damaged, std::string(fs::file_size(damaged), 'x'));
    CHECK_SAYS(bundle(new_source, "fft", app).output, "[1/1] Copying");
    CHECK(is_whole(app));
}

TEST_CASE("bundle leaves the old bundle whole if it is killed or cannot write") {
    if (on_windows) {
        skip("it limits the size of files, as Linux can");
    }
    const App old_source;
    const App new_source;
    const App app;
    old_source.ship("other", "", "");
    new_source.ship("13", "", "");
    REQUIRE(bundle(old_source, "gemm,conv", app).exit_code == 0);
    const auto before = snapshot(app.path("cuda/13"));
    // Only the last file is too large. The signal kills the command, unless it is ignored.
    const Path last = new_source.path(file_name("cudnn_ops", 9));
    fs::resize_file(last, 64U << 20U);
    for (const std::string prologue : {"trap '' XFSZ;", ""}) {
        const Outcome outcome =
            run("/bin/sh", {"-c", prologue + R"(ulimit -c 0; ulimit -f 40000; exec "$0" "$@")",
                            utf8(built_program("gpuship")), "bundle", "--features", "gemm,conv",
                            "--from", utf8(new_source.root()), "--to", utf8(app.root())});
        CHECK(outcome.exit_code == (prologue.empty() ? 128 + 25 : 1));
        CHECK_SAYS(outcome.output, prologue.empty() ? "Copying" : "cannot write");
        CHECK((snapshot(app.path("cuda/13")) == before));
        CHECK(files_in(app.path("cuda")) == (prologue.empty() ? 2 : 1));
        CHECK(is_whole(app));
    }
    CHECK(bundle(new_source, "gemm,conv", app).exit_code == 0);
    CHECK(files_in(app.path("cuda")) == 1);
    CHECK(is_whole(app));
}

TEST_CASE("bundle brings back a folder that was moved aside and takes turns with other runs") {
    const App source;
    const App app;
    source.ship("13", "", "");
    REQUIRE(bundle(source, "fft", app).exit_code == 0);
    fs::rename(app.path("cuda/13"), app.path("cuda/.gpuship-old-13"));
    auto other = std::async(std::launch::async, [&] { return bundle(source, "conv", app); });
    CHECK(bundle(source, "gemm", app).exit_code == 0);
    CHECK(other.get().exit_code == 0);
    for (const std::string feature : {"fft", "gemm", "conv"}) {
        CHECK(fs::exists(app.path("cuda/13/gpuship-" + feature + ".json")));
    }
    CHECK(is_whole(app));
}

TEST_CASE("bundle ships what a program links for its own CUDA alone") {
    const App source;
    const App app;
    source.ship("12", "", "12");
    source.ship("13", "", "13");
    const Words program = {"--program", "dsp",   "--toolkit",       "13.0.88",
                           "--links",   "cudnn", "--architectures", "86-real,120"};
    CHECK_SAYS(bundle(source, "fft", app, program).output,
               file_name("cudnn_adv", 9) + " is missing");
    source.ship("adv", "", "13");
    CHECK_SAYS(bundle(source, "fft", app, program).output,
               "Cards: Ampere 8.6, Ada 8.9, Blackwell 12.0");
    CHECK_FALSE(fs::exists(app.path("cuda/12")));
    // Another program's bundle in the same folder does not take that part away.
    CHECK(bundle(source, "conv", app, {"--cuda", "13"}).exit_code == 0);
    CHECK(fs::exists(app.path("cuda/13") / file_name("cudnn_adv", 9)));

    for (const Words& wrong : std::initializer_list<Words>{
             {"--program", "../x"},
             {"--toolkit", "12.4"},
             {"--cuda", "11"},
             {"--program", "x", "--toolkit", "twelve"},
             {"--program", "x", "--architectures", "native"},
             {"--program", "x", "--links", "cufft"},
             {"--program", "x", "--toolkit", "12.4", "--links", "nccl"},
             {"--program", "x", "--toolkit", "12.4", "--links", "cufft", "--cuda", "13"}}) {
        CHECK(bundle(source, "fft", app, wrong).exit_code == 2);
    }
}

TEST_CASE("bundle removes what a program no longer asks for unless another does") {
    const App source;
    const App app;
    source.ship("12", "", "12");
    source.ship("13", "", "13");
    REQUIRE(bundle(source, "fft,gemm,conv", app, {"--program", "one"}).exit_code == 0);
    REQUIRE(bundle(source, "gemm", app, {"--program", "two", "--cuda", "13"}).exit_code == 0);
    REQUIRE(bundle(source, "fft", app, {"--program", "one", "--cuda", "13"}).exit_code == 0);
    CHECK_FALSE(fs::exists(app.path("cuda/12")));
    // cuFFT, cuBLAS, cuBLASLt and two manifests
    CHECK(files_in(app.path("cuda/13")) == 5);
    CHECK(is_whole(app));
}

TEST_CASE("bundle takes the x64 files of a toolkit that has another processor's too") {
    const App source;
    const App app;
    const std::string for_x64 = dll_image("12.0.0");
    std::string for_arm = for_x64;
    for_arm.replace(for_arm.find("\x64\x86"), 2, "\x64\xAA");
    write_file(source.path("bin/arm64/cufft64_12.dll"), for_arm);
    CHECK_SAYS(bundle(source, "fft", app).output, "arm64", "is not a DLL for x64");
    write_file(source.path("bin/x64/cufft64_12.dll"), for_x64);
    CHECK(bundle(source, "fft", app).exit_code == 0);
    CHECK((read_file(app.path("cuda/13/cufft64_12.dll")) == for_x64));
}
