#include "support/sandbox.hpp"

#include <chrono>

namespace testing {
namespace {

namespace fs = std::filesystem;

Path from_build(const char* path) { return fs::absolute(from_utf8(path)).make_preferred(); }

}  // namespace

Path source_dir() { return from_build(GPUSHIP_SOURCE_DIR); }

Path binary_dir() { return from_build(GPUSHIP_BINARY_DIR); }

Path fakes_dir(const std::string& variant) { return binary_dir() / "tests" / "fakes" / variant; }

Path built_program(const std::string& name) {
    return binary_dir() / "bin" / (on_windows ? name + ".exe" : name);
}

std::string file_name(const std::string& stem, int number) {
    return on_windows ? stem + "64_" + std::to_string(number) + ".dll"
                      : "lib" + stem + ".so." + std::to_string(number);
}

Path fake_driver_path() {
    return fakes_dir("driver") / (on_windows ? "nvcuda.dll" : "libcuda.so.1");
}

fakes::Control& use_fake_driver() {
    return *reinterpret_cast<decltype(&fake_control)>(
        find_symbol(load_library(fake_driver_path()), "fake_control"))();
}

App::App() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    // "Zürich 音" and numbers. Windows cannot remove loaded DLLs, so the build folder holds it.
    root_ = binary_dir() / "tests" / "scratch" /
            from_utf8("Z\xC3\xBCrich \xE9\x9F\xB3 " + std::to_string(process_id()) + "-" +
                      std::to_string(now));
    fs::create_directories(root_);
}

App::~App() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

void App::ship(const std::string& variant, const std::string& stem,
               const std::string& folder) const {
    fs::create_directories(path(folder));
    int count = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(fakes_dir(variant))) {
        const std::string name = utf8(entry.path().filename());
        if (name.find(stem) != std::string::npos &&
            (name.ends_with(".dll") || name.find(".so.") != std::string::npos)) {
            fs::remove(path(folder) / name);
            fs::copy_file(entry.path(), path(folder) / name);
            ++count;
        }
    }
    REQUIRE(count > 0);
}

void App::configure(gpu_options options) const {
    const std::string folder = utf8(root_);
    options.folder = options.folder != nullptr ? options.folder : folder.c_str();
    REQUIRE_OK(gpu_configure(&options));
}

}  // namespace testing
