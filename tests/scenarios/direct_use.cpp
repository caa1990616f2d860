// Applications with CUDA code of their own: gpu_library_*, and what their kernels need.
#include <library_types.h>

#include "scenarios/common.hpp"

using namespace testing;

namespace {

gpu_status load(int32_t which, int32_t cuda, uint32_t flags = 0) {
    gpu_library library = nullptr;
    const gpu_status status = gpu_library_load(which, cuda, flags, &library);
    CHECK((library != nullptr) == (status == GPU_OK));
    return status;
}

// As the library itself gives it.
int major_version(int32_t which, int32_t cuda, const char* get_property) {
    gpu_library library = nullptr;
    gpu_function function = nullptr;
    REQUIRE_OK(gpu_library_load(which, cuda, 0, &library));
    REQUIRE_OK(gpu_library_symbol(library, get_property, &function));
    int major = 0;
    reinterpret_cast<int (*)(libraryPropertyType, int*)>(function)(MAJOR_VERSION, &major);
    auto info = sized<gpu_library_info>();
    REQUIRE_OK(gpu_library_get_info(library, &info));
    CHECK(info.version_major == major);
    CHECK_SAYS(info.path, utf8(Path("cuda") / std::to_string(info.cuda_major)));
    return major;
}

struct BothGenerations {
    explicit BothGenerations(const gpu_options& options = sized<gpu_options>()) {
        app.ship("13", "", "cuda/13");
        app.ship("12", "", "cuda/12");
        app.configure(options);
    }

    fakes::Control& control = use_fake_driver();
    App app;
};

void record(const App& app, const std::string& architectures) {
    const Outcome outcome =
        run(built_program("gpuship"), {"bundle", "--to", utf8(app.root()), "--program", "dsp",
                                       "--toolkit", "12.4", "--architectures", architectures});
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.output);
}

}  // namespace

TEST_CASE("a program gets the generation that it asks for and the features follow") {
    const BothGenerations machine;
    CHECK(major_version(GPU_LIBRARY_CUFFT, 12, "cufftGetProperty") == 11);
    CHECK(major_version(GPU_LIBRARY_CUBLASLT, 0, "cublasLtGetProperty") == 12);
    CHECK(major_version(GPU_LIBRARY_CUDNN, 12, "cudnnGetProperty") == 9);
    CHECK(machine.control.live_objects == 0);
    REQUIRE_OK(gpu_selftest(GPU_FORMAT_TEXT, nullptr));
    CHECK_FALSE(is_loaded("cublas", 13));
}

TEST_CASE("the other generation loads beside the one in use unless it is cuDNN") {
    const BothGenerations machine;
    REQUIRE_OK(availability());
    CHECK(major_version(GPU_LIBRARY_CUBLAS, 12, "cublasGetProperty") == 12);
    CHECK(major_version(GPU_LIBRARY_CUBLAS, 0, "cublasGetProperty") == 13);
    CHECK_FAILS(load(GPU_LIBRARY_CUDNN, 12), LIBRARY_CONFLICT, "already loaded");
    REQUIRE_OK(gpu_selftest(GPU_FORMAT_TEXT, nullptr));
}

TEST_CASE("a generation that the card cannot run is refused and leaves the other usable") {
    require_cuda_12_build();
    const BothGenerations machine;
    machine.control.cards[0].capability = 61;
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 13), DEVICE_UNSUPPORTED, "6.1", "needs 7.5");
    CHECK_FALSE(is_loaded("cufft", 12));
    REQUIRE_OK(load(GPU_LIBRARY_CUFFT, 13, GPU_LOAD_FILES_ONLY));
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 13), DEVICE_UNSUPPORTED, "needs 7.5");
    REQUIRE_OK(availability());
}

TEST_CASE("a library's files are judged before the driver is started") {
    fakes::Control& control = use_fake_driver();
    control.cuda_version = 11040;
    const App app;
    app.ship("12", "", "cuda/12");
    fs::resize_file(app.path("cuda/12") / file_name("cublas", 12), 3000);
    app.configure();
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 13), LIBRARY_MISSING, file_name("cufft", 12),
                "is for CUDA 12");
    CHECK_FAILS(load(GPU_LIBRARY_CUBLAS, 12), LIBRARY_DAMAGED, "cut short");
    REQUIRE_OK(load(GPU_LIBRARY_CUBLASLT, 12, GPU_LOAD_FILES_ONLY));
    CHECK(control.init_calls == 0);
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 12), DRIVER_TOO_OLD, "Update");
    set_environment("GPUSHIP_DISABLE", "1");
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 12, GPU_LOAD_FILES_ONLY), DISABLED, "GPUSHIP_DISABLE");
}

TEST_CASE("the library calls refuse bad arguments by name") {
    const BothGenerations machine;
    CHECK_REFUSED(load(0, 12), "which");
    CHECK_REFUSED(load(GPU_LIBRARY_CUFFT, 11), "cuda_major");
    CHECK_REFUSED(load(GPU_LIBRARY_CUFFT, 0, GPU_LOAD_FILES_ONLY), "cuda_major");
    CHECK_REFUSED(load(GPU_LIBRARY_CUFFT, 12, 2), "flags");
    CHECK_REFUSED(gpu_library_load(GPU_LIBRARY_CUFFT, 12, 0, nullptr), "library");
    CHECK(gpu_library_require(99, 12) == GPU_ERROR_INVALID_ARGUMENT);
    CHECK(gpu_library_require(GPU_LIBRARY_CUFFT, 0) == GPU_ERROR_INVALID_ARGUMENT);
    gpu_library library = nullptr;
    REQUIRE_OK(gpu_library_load(GPU_LIBRARY_CUFFT, 12, 0, &library));
    gpu_function function = std::abort;
    CHECK_FAILS(gpu_library_symbol(library, "cufftLater", &function), LIBRARY_MISMATCH, "11.4.1",
                "no function cufftLater");
    CHECK((function == nullptr));
    CHECK_REFUSED(gpu_library_symbol(library, nullptr, &function), "name");
    CHECK_REFUSED(gpu_library_symbol(library, "cufftCreate", nullptr), "function");
    CHECK_FAILS(gpu_library_symbol(nullptr, "cufftCreate", &function), INVALID_HANDLE, "library");
    CHECK_REFUSED(gpu_library_get_info(library, nullptr), "info");
    CHECK_FAILS(
        gpu_library_symbol(reinterpret_cast<gpu_library>(&function), "cufftCreate", &function),
        INVALID_HANDLE, "library");

    auto options = sized<gpu_options>();
    options.architectures = "8.6";
    CHECK_REFUSED(gpu_configure(&options), "options->architectures", "8.6");
    options = sized<gpu_options>();
    options.toolkit_version = 12;
    CHECK_REFUSED(gpu_configure(&options), "options->toolkit_version");
    options = sized<gpu_options>();
    options.least_driver = "new";
    CHECK_REFUSED(gpu_configure(&options), "options->least_driver");
}

TEST_CASE("a required library pins the generation and counts in gpu_available") {
    const BothGenerations machine;
    REQUIRE_OK(gpu_library_require(GPU_LIBRARY_CUFFT, 12));
    REQUIRE_OK(availability());
    CHECK(is_loaded("cublas", 12));
    CHECK_FALSE(is_loaded("cufft", 12));
    // As a plug-in that is loaded later would.
    fs::remove(machine.app.path("cuda/13") / file_name("cufft", 12));
    REQUIRE_OK(gpu_library_require(GPU_LIBRARY_CUFFT, 13));
    CHECK_FAILS(availability(), LIBRARY_MISSING, file_name("cufft", 12));
}

TEST_CASE("kernels for other cards are refused up front") {
    auto options = sized<gpu_options>();
    options.architectures = "52-real;60-real;61-real;75-real";
    const BothGenerations machine(options);
    machine.control.cards[0].capability = 89;
    CHECK_FAILS(availability(), DEVICE_UNSUPPORTED, "8.9", "needs updating", "no PTX");
    CHECK(last_error().remedy == GPU_REMEDY_UPDATE_PROGRAM);
    CHECK_FAILS(gpu_probe(GPU_PROBE_FULL, nullptr), DEVICE_UNSUPPORTED, "needs updating");
    CHECK_FAILS(load(GPU_LIBRARY_CUFFT, 12), DEVICE_UNSUPPORTED, "needs updating");
}

TEST_CASE("the default card is one that the recorded kernels run on") {
    const BothGenerations machine;
    record(machine.app, "75-real");
    machine.control.card_count = 2;
    machine.control.cards = {{{89, 128, false}, {75, 14, false}}};
    REQUIRE_OK(availability());
    const Json report = json_report();
    CHECK(report["devices"][0]["status"] == "GPU_ERROR_DEVICE_UNSUPPORTED");
    CHECK(report["devices"][1]["default"] == true);
    CHECK(report["programs"][0]["kernels"][0]["machine_code"] == Json{"7.5"});
    CHECK(report["programs"][0]["toolkit"] == "12.4");
}

TEST_CASE("an isolated probe and doctor apply the recorded kernels") {
    const App app;
    record(app, "52-real,75-real");
    const Outcome outcome = run_on_standins({"doctor", "--dir", utf8(app.root())});
    CHECK(outcome.exit_code == 1);
    CHECK_SAYS(outcome.output, "What to do: The program needs updating", "dsp\n",
               "machine code for 5.2 7.5; PTX for none");
    const std::string helper = utf8(built_program("gpuship_cli_standin"));
    auto options = sized<gpu_options>();
    options.probe_helper = helper.c_str();
    app.configure(options);
    CHECK_FAILS(gpu_probe(GPU_PROBE_ISOLATED, nullptr), DEVICE_UNSUPPORTED, "8.6",
                "needs updating");

    write_file(app.path("cuda/gpuship-program-dsp.json"),
               R"({"format": 1, "program": "dsp", "architectures": ["x"]})");
    CHECK_FAILS(availability(), LIBRARY_DAMAGED, "gpuship-program-dsp.json",
                "list of architectures");
}

TEST_CASE("cuDNN gets NVRTC from its own folder and never from the search path") {
    if (on_windows) {
        skip("only on Linux is its search confined");
    }
    const App app;
    app.ship("13", "", "cuda/13");
    const Path library = fakes_dir("extra") / file_name("extra", 1);
    write_file(app.path("toolkit/libnvrtc.so.0"), read_file(library));
    set_environment("LD_LIBRARY_PATH", app.text("toolkit"));
    set_environment("LD_DEBUG", "libs");
    const auto started_from = [&](const std::string& folder) {
        const Outcome outcome = run_on_standins({"selftest", "--dir", utf8(app.root())});
        CHECK(outcome.exit_code == 0);
        return outcome.output.find("calling init: " + app.text(folder + "/libnvrtc.so.0")) !=
               std::string::npos;
    };
    CHECK_FALSE(started_from("toolkit"));
    fs::copy_file(library, app.path("cuda/13/libnvrtc.so.0"));
    CHECK(started_from("cuda/13"));
}
