// The libraries that only an application calls: cuRAND, cuSOLVER, cuSPARSE, NPP, nvJPEG and the
// compilers.
#include "scenarios/common.hpp"

using namespace testing;

namespace {

const char* const nvrtc_file = on_windows ? "nvrtc64_130_0.dll" : "libnvrtc.so.13";
const char* const builtins_file =
    on_windows ? "nvrtc-builtins64_132.dll" : "libnvrtc-builtins.so.13.2";
const char* const linker_file = on_windows ? "nvJitLink_130_0.dll" : "libnvJitLink.so.13";

// A toolkit of CUDA 13 with every library.
struct WholeToolkit : App {
    WholeToolkit() {
        ship("13", "", "bin");
        ship("more13", "", "bin");
        for (const char* stem :
             {"nppial", "nppicc", "nppidei", "nppig", "nppim", "nppist", "nppisu", "nppitc"}) {
            fs::copy_file(path("bin") / file_name("nppif", 13), path("bin") / file_name(stem, 13));
        }
    }
};

Outcome bundle_with(const App& app, Words arguments) {
    arguments.insert(arguments.begin(), {"bundle", "--to", utf8(app.root())});
    return run(built_program("gpuship"), arguments);
}

void require_bundled(const App& app, const Words& arguments) {
    const Outcome outcome = bundle_with(app, arguments);
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
}

Outcome verify_folder(const App& app) {
    return run(built_program("gpuship"), {"verify", utf8(app.root())});
}

gpu_status load_files_of(int32_t which, int cuda) {
    gpu_library library = nullptr;
    return gpu_library_load(which, cuda, GPU_LOAD_FILES_ONLY, &library);
}

Words npp_parts_in(const App& app) {
    Words stems;
    for (const char* stem : {"nppc", "nppif", "nppist", "npps"}) {
        if (fs::exists(app.path("cuda/13") / file_name(stem, 13))) {
            stems.emplace_back(stem);
        }
    }
    return stems;
}

}  // namespace

TEST_CASE("every other library is bundled with its needs and verified and loaded and reported") {
    const WholeToolkit toolkit;
    const App app;
    require_bundled(
        app, {"--from", utf8(toolkit.root()), "--features", "curand,cusolver,npp,nvjpeg,nvrtc"});
    for (const std::string& name :
         Words{file_name("cublasLt", 13), file_name("cusparse", 12), linker_file, builtins_file}) {
        CHECK_MESSAGE(fs::exists(app.path("cuda/13") / name), name);
    }
    CHECK_FALSE(fs::exists(app.path("cuda/13") / file_name("cufft", 12)));
    CHECK(npp_parts_in(app).size() == 4);
    CHECK(verify_folder(app).exit_code == 0);

    use_fake_driver();
    app.configure();
    REQUIRE_OK(availability());
    CHECK_SAYS(gpuship::report(GPU_FORMAT_TEXT), "curand: ready", "cuRAND 10.4.0",
               "cuSOLVER 12.0.4", "NPP 13.0.1", "nvJPEG 13.0.1", "NVRTC 13.2.0", builtins_file);
    REQUIRE_OK(gpu_feature_status(GPU_FEATURE_CUSPARSE));
    for (int32_t which = GPU_LIBRARY_CURAND; which <= GPU_LIBRARY_NVJITLINK; ++which) {
        gpu_library library = nullptr;
        auto info = sized<gpu_library_info>();
        REQUIRE_OK(gpu_library_load(which, 0, 0, &library));
        REQUIRE_OK(gpu_library_get_info(library, &info));
        CHECK(from_utf8(info.path).parent_path() == app.path("cuda/13"));
    }
}

TEST_CASE("files with one name in both generations are told apart") {
    const App app;
    require_bundled(app, {"--features", "curand,cusparse", "--from", utf8(fakes_dir("more12")),
                          utf8(fakes_dir("more13"))});
    for (const std::string& name : {file_name("curand", 10), file_name("cusparse", 12)}) {
        CHECK(read_file(app.path("cuda/12") / name) == read_file(fakes_dir("more12") / name));
        CHECK(read_file(app.path("cuda/13") / name) == read_file(fakes_dir("more13") / name));
    }
    app.configure();
    REQUIRE_OK(load_files_of(GPU_LIBRARY_CURAND, 12));
    CHECK_FAILS(load_files_of(GPU_LIBRARY_CURAND, 13), LIBRARY_CONFLICT, "built for CUDA 12");
}

TEST_CASE("a cuRAND with no stamp is taken for CUDA 12 and refused by its version if it is not") {
    const App source;
    const App app;
    const std::string name = file_name("curand", 10);
    std::string bytes = read_file(fakes_dir("more13") / name);
    bytes.replace(bytes.find("release 13"), 7, "nothing");
    write_file(source.path(name), bytes);
    require_bundled(app, {"--features", "curand", "--from", utf8(source.root())});
    CHECK_FALSE(fs::exists(app.path("cuda/13")));
    app.configure();
    CHECK_FAILS(load_files_of(GPU_LIBRARY_CURAND, 12), LIBRARY_MISMATCH, "10.4.0 for CUDA 13");
}

TEST_CASE("a cuSOLVER is not given the cuSPARSE of the other generation") {
    const WholeToolkit toolkit;
    const App app;
    const std::string name = file_name("cusparse", 12);
    write_file(toolkit.path("bin") / name, read_file(fakes_dir("more12") / name));
    const Outcome outcome =
        bundle_with(app, {"--features", "cusolver", "--from", utf8(toolkit.root())});
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, "cuSPARSE", "built for CUDA 12");
    require_bundled(
        app, {"--features", "cusolver", "--from", utf8(toolkit.root()), utf8(fakes_dir("more13"))});
    CHECK(read_file(app.path("cuda/13") / name) == read_file(fakes_dir("more13") / name));
}

TEST_CASE("a library that came with another is checked against the manifest of that one") {
    const WholeToolkit toolkit;
    const App app;
    require_bundled(app, {"--features", "cusolver", "--from", utf8(toolkit.root())});
    const Path cublas = app.path("cuda/13") / file_name("cublas", 13);
    write_file(cublas, read_file(cublas) + "more");
    app.configure();
    CHECK_FAILS(load_files_of(GPU_LIBRARY_CUBLAS, 13), LIBRARY_DAMAGED, "was changed");
}

TEST_CASE("NVRTC needs the built-in functions of its own release") {
    const App app;
    app.ship("more13", "nvrtc", "cuda/13");
    fs::rename(app.path("cuda/13") / builtins_file,
               app.path("cuda/13") /
                   (on_windows ? "nvrtc-builtins64_130.dll" : "libnvrtc-builtins.so.13.0"));
    CHECK_SAYS(verify_folder(app).output, "missing", builtins_file);
    app.configure();
    CHECK_FAILS(load_files_of(GPU_LIBRARY_NVRTC, 13), LIBRARY_MISSING, builtins_file);
}

TEST_CASE("the compilers that go with cuFFT are loaded by the time that it looks for them") {
    const WholeToolkit toolkit;
    const App app;
    require_bundled(app, {"--features", "fft,nvrtc,nvjitlink", "--from", utf8(toolkit.root())});
    use_fake_driver();
    app.configure();
    REQUIRE_OK(load_files_of(GPU_LIBRARY_CUFFT, 13));
    for (const char* name : {nvrtc_file, builtins_file, linker_file}) {
        CHECK_MESSAGE(loaded_library(name) != nullptr, name);
    }
}

TEST_CASE("an nvJitLink that is older than the toolkit is warned of") {
    const App app;
    const auto output_for = [&](const char* toolkit) {
        return bundle_with(app, {"--program", "app", "--toolkit", toolkit, "--links", "nvjitlink",
                                 "--on-demand"})
            .output;
    };
    CHECK(output_for("13.0").find("warning") == std::string::npos);
    CHECK_SAYS(output_for("13.9"), "warning: nvJitLink 13.", "cannot serve code from CUDA 13.9");
}

TEST_CASE("a folder has the parts of NPP that its programs call") {
    const WholeToolkit toolkit;
    const App app;
    const auto bundle_for = [&](const char* program, const char* parts) {
        return bundle_with(app, {"--program", program, "--toolkit", "13.0", "--links", "npp",
                                 "--parts", parts, "--from", utf8(toolkit.root())});
    };
    CHECK(bundle_for("first", "npps").exit_code == 0);
    CHECK(npp_parts_in(app) == Words{"nppc", "npps"});
    CHECK(bundle_for("second", "nppif").exit_code == 0);
    CHECK(npp_parts_in(app) == Words{"nppc", "nppif", "npps"});
    CHECK(bundle_for("second", "nppc").exit_code == 0);
    CHECK(npp_parts_in(app) == Words{"nppc", "npps"});
    CHECK_SAYS(bundle_for("second", "nppq").output, "\"nppq\", which is no part");
    CHECK(verify_folder(app).exit_code == 0);

    app.configure();
    gpu_library npp = nullptr;
    gpu_function function = nullptr;
    REQUIRE_OK(gpu_library_load(GPU_LIBRARY_NPP, 13, GPU_LOAD_FILES_ONLY, &npp));
    REQUIRE_OK(gpu_library_symbol(npp, "nppsAddMajor", &function));
    CHECK(reinterpret_cast<int (*)(int)>(function)(2) == 15);
    CHECK_FAILS(gpu_library_symbol(npp, "nppiAddMajor", &function), LIBRARY_MISSING,
                "no function nppiAddMajor", "a part that was not shipped");
}

TEST_CASE("a program of 1.0 that ships and links its own cuSPARSE is not held to it") {
    const App app;
    app.ship("13", "cublas", "cuda/13");
    app.ship("more12", "cusparse", "");
    app.ship("more12", "curand", "");
    CHECK(verify_folder(app).exit_code == 0);
    use_fake_driver();
    app.configure();
    REQUIRE_OK(availability());
    CHECK(is_loaded("cublas", 13));
    CHECK_FALSE(is_loaded("curand", 10));
}

TEST_CASE("a cuSOLVER that needs the Visual C++ runtime gets it from beside the program") {
    if (!on_windows) {
        skip("that runtime is Windows'");
    }
    const WholeToolkit toolkit;
    const App app;
    require_bundled(app, {"--features", "cusolver", "--from", utf8(fakes_dir("needs_runtime")),
                          utf8(toolkit.root())});
    const Outcome lacking = run(built_program("gpuship"), {"audit", utf8(app.root())});
    CHECK(lacking.exit_code == 1);
    CHECK_SAYS(lacking.output, "cusolver64_12.dll needs msvcp999.dll, the Visual C++ runtime");
    CHECK_SAYS(run_on_standins({"doctor", "--dir", utf8(app.root())}).output,
               "msvcp999.dll is missing", "Visual C++ Redistributable");

    CHECK(run(built_program("gpuship"),
              {"audit", utf8(app.root()), "--runtime-from", utf8(fakes_dir("runtime"))})
              .exit_code == 0);
    CHECK(fs::exists(app.path("msvcp999.dll")));
    CHECK(verify_folder(app).exit_code == 0);
    use_fake_driver();
    app.configure();
    REQUIRE_OK(availability());
}

TEST_CASE("a feature that can be fetched says so with its size and then works with no restart") {
    const App app;
    require_bundled(app, {"--program", "app", "--features", "gemm,curand", "--on-demand"});
    use_fake_driver();
    app.configure();
    REQUIRE_OK(availability());
    CHECK_FAILS(gpu_feature_status(GPU_FEATURE_GEMM), NOT_SHIPPED, "can be fetched", " MB",
                "gpuship fetch");
    CHECK(last_error().remedy == GPU_REMEDY_FETCH);
    const Json packages =
        Json::parse(read_file(app.path("cuda/gpuship-program-app.json")))["on_demand"]["packages"];
    CHECK(packages[0]["name"] == "nvidia-cublas");
    CHECK(last_error().needed_bytes == packages[0]["size"]);
    CHECK_FAILS(gpu_feature_status(GPU_FEATURE_CONV), NOT_SHIPPED, "is not installed: there is no");
    CHECK_SAYS(gpuship::report(GPU_FORMAT_TEXT), "curand: GPU_ERROR_NOT_SHIPPED", "can be fetched");
    CHECK_SAYS(verify_folder(app).output, "not fetched yet: gemm", "is whole");

    bundle_from("13", "gemm", app);
    REQUIRE_OK(gpu_feature_status(GPU_FEATURE_GEMM));
    CHECK_FAILS(gpu_feature_status(GPU_FEATURE_CURAND), NOT_SHIPPED, "can be fetched");
}

TEST_CASE("a download is not offered to a card that could not use it") {
    const App app;
    require_cuda_12_build();
    require_bundled(app, {"--program", "app", "--features", "gemm", "--cuda", "13", "--on-demand"});
    use_fake_driver().cards[0].capability = 61;
    app.configure();
    CHECK_FAILS(gpu_feature_status(GPU_FEATURE_GEMM), DEVICE_UNSUPPORTED, "too old");
}

TEST_CASE("a shim does not advise a download that the driver could not run") {
    const App app;
    require_cuda_12_build();
    require_bundled(app, {"--program", "app", "--features", "gemm", "--on-demand"});
    use_fake_driver().cuda_version = 12'040;
    app.configure();
    gpu_library library = nullptr;
    CHECK_FAILS(gpu_library_load(GPU_LIBRARY_CUBLAS, 13, 0, &library), DRIVER_TOO_OLD, "580");
    CHECK_FAILS(gpu_library_load(GPU_LIBRARY_CUBLAS, 12, 0, &library), NOT_SHIPPED,
                "can be fetched");
}

TEST_CASE("a call that needs no card advises a download that needs none") {
    const App app;
    require_bundled(app, {"--program", "app", "--features", "curand", "--on-demand"});
    use_fake_driver().card_count = 0;
    app.configure();
    gpu_library library = nullptr;
    CHECK_FAILS(gpu_library_load(GPU_LIBRARY_CURAND, 13, GPU_LOAD_FILES_ONLY, &library),
                NOT_SHIPPED, "can be fetched", "gpuship fetch --cuda 13");
}

TEST_CASE("a cuFFT that can be fetched says so while the built-in kernels serve") {
    const App app;
    require_bundled(app, {"--program", "app", "--features", "fft", "--on-demand"});
    use_fake_driver();
    auto options = sized<gpu_options>();
    options.cuda_major = 13;
    app.configure(options);
    REQUIRE_OK(availability());
    CHECK_FAILS(gpu_feature_status(GPU_FEATURE_FFT), NOT_SHIPPED, "gpuship fetch --cuda 13");
    gpu_context context = nullptr;
    gpu_fft_plan plan = nullptr;
    gpu_fft_desc desc = small_fft();
    desc.backend = GPU_BACKEND_DEFAULT;
    REQUIRE_OK(gpu_context_create(nullptr, &context));
    REQUIRE_OK(gpu_fft_create(context, &desc, &plan));
    REQUIRE_OK(gpu_fft_destroy(plan));
    REQUIRE_OK(gpu_context_destroy(context));
}

TEST_CASE("the driver API is given out as a library") {
    use_fake_driver().cuda_version = 12'040;
    gpu_library driver = nullptr;
    auto info = sized<gpu_library_info>();
    gpu_function function = nullptr;
    REQUIRE_OK(gpu_library_load(GPU_LIBRARY_CUDA_DRIVER, 13, GPU_LOAD_FILES_ONLY, &driver));
    CHECK(use_fake_driver().init_calls == 0);
    REQUIRE_OK(gpu_library_get_info(driver, &info));
    CHECK(std::pair(info.version_major, info.version_minor) == std::pair(12, 4));
    REQUIRE_OK(gpu_library_symbol(driver, "cuInit", &function));
    CHECK(reinterpret_cast<void*>(function) == driver_symbol("cuInit"));
    CHECK_FAILS(gpu_library_symbol(driver, "cuOfTheFuture", &function), DRIVER_TOO_OLD, "CUDA 12.4",
                "cuOfTheFuture");
    set_environment("GPUSHIP_DISABLE", "1");
    CHECK_FAILS(gpu_library_load(GPU_LIBRARY_CUDA_DRIVER, 13, 0, &driver), DISABLED);
}
