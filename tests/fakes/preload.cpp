// Linked into test builds of the `gpuship` command, so that it meets the driver that FAKE_DRIVER
// names. A loaded library answers to its name whatever its folder, on Windows too.
#include "platform/modules.hpp"
#include "platform/process.hpp"

namespace {

// NOLINTNEXTLINE(cert-err58-cpp): failing before main is what a broken test set-up should do
const bool preloaded = [] {
    using namespace gpuship::platform;
    const auto path = environment("FAKE_DRIVER");
    return path && std::holds_alternative<Module>(load_module(from_utf8(*path)));
}();

}  // namespace
