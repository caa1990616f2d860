// Application folders made of stand-in libraries.
#pragma once

#include "fakes/control.hpp"
#include "support/checks.hpp"
#include "support/system.hpp"

namespace testing {

// These lead from any system's view of the build, Wine's included.
Path source_dir();
Path binary_dir();
// A folder of tests/fakes/CMakeLists.txt, such as "13".
Path fakes_dir(const std::string& variant);
// A program of this build, such as "gpuship".
Path built_program(const std::string& name);

// "cufft" and 12 give cufft64_12.dll or libcufft.so.12.
std::string file_name(const std::string& stem, int number);

Path fake_driver_path();
// Loads the stand-in driver, which then answers to the real one's name.
fakes::Control& use_fake_driver();

// A folder with a non-ASCII name, removed afterwards.
class App {
public:
    App();
    App(const App&) = delete;
    App& operator=(const App&) = delete;
    ~App();

    [[nodiscard]] const Path& root() const { return root_; }
    [[nodiscard]] Path path(const std::string& relative) const {
        return (root_ / from_utf8(relative)).make_preferred();
    }
    [[nodiscard]] std::string text(const std::string& relative) const {
        return utf8(path(relative));
    }

    // Copies the variant's libraries whose names have `stem` in them; "" for all.
    void ship(const std::string& variant, const std::string& stem, const std::string& folder) const;
    // Points gpuship here.
    void configure(gpu_options options = sized<gpu_options>()) const;

private:
    Path root_;
};

}  // namespace testing
