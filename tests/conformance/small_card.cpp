// Makes a large card look like one whose blocks have GPUSHIP_TEST_SHARED_KB of shared memory. The
// linker puts these between the library's objects and two functions of shim/driver.hpp.
#include <cstdio>
#include <cstdlib>

#include "shim/driver.hpp"
#include "support/system.hpp"

using namespace gpuship::driver;

int real_limit(const DeviceFacts& device) asm("__real_" LIMIT_SYMBOL);
int small_limit(const DeviceFacts& device) asm("__wrap_" LIMIT_SYMBOL);
void real_launch(Function function, const Grid& grid, const void* arguments,
                 Stream stream) asm("__real_" LAUNCH_SYMBOL);
void checked_launch(Function function, const Grid& grid, const void* arguments,
                    Stream stream) asm("__wrap_" LAUNCH_SYMBOL);

namespace {

int limit() {
    static const int bytes = 1024 * std::stoi(testing::environment("GPUSHIP_TEST_SHARED_KB"));
    return bytes;
}

}  // namespace

int small_limit(const DeviceFacts& device) { return std::min(real_limit(device), limit()); }

void checked_launch(Function function, const Grid& grid, const void* arguments, Stream stream) {
    if (grid.shared_bytes > limit()) {
        static_cast<void>(std::fprintf(stderr, "A block has %d bytes\n", grid.shared_bytes));
        std::abort();
    }
    real_launch(function, grid, arguments, stream);
}
