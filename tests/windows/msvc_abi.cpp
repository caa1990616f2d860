// The cross-built DLL serves programs from Visual Studio.
#include "support/sandbox.hpp"

using namespace testing;

TEST_CASE("a program linked for the MSVC ABI calls the DLL through its import library") {
    const Outcome outcome = run(built_program("msvc_caller"), {});
    CHECK(outcome.exit_code == 0);
    // Wine has no driver, and it is the real cudart that says so.
    CHECK_SAYS(outcome.output, "the callback ran\n", "\nGPU_ERROR_NO_DRIVER\ncudaGetDeviceCount\n",
               "no NVIDIA driver");
}
