#include "bundle/image.hpp"
#include "loader/load_set.hpp"
#include "support/arrays.hpp"
#include "support/sandbox.hpp"

using namespace gpuship;
using namespace testing;

TEST_CASE("a library's imports and constants are read without loading it") {
    const platform::File file(fakes_dir("13") / file_name("cublas", 13));
    const bundle::Image image = bundle::inspect_image(file, platform::host_os());
    CHECK(std::ranges::count(image.imports, file_name("cublasLt", 13)) == 1);
    CHECK(bundle::find_number_after(file, image, "cudnn_version_") == "9_1_0_1_");
    CHECK_FALSE(bundle::find_number_after(file, image, "absent"));
}

TEST_CASE("a library with damaged headers is read or refused and nothing worse") {
    const App app;
    const std::string whole = read_file(fakes_dir("13") / file_name("cudnn_ops", 9));
    Random random(51);
    int refused = 0;
    for (int count = 0; count < 400; ++count) {
        std::string bytes = whole.substr(
            0, random.chance(20) ? static_cast<size_t>(random.between(1024, std::ssize(whole)))
                                 : whole.size());
        for (int changes = 0; changes < 8; ++changes) {
            bytes[static_cast<size_t>(random.between(4, 1023))] =
                static_cast<char>(random.pick({0, 1, 0x7F, 0xFF}));
        }
        write_file(app.path("library"), bytes);
        const Problem problem = problem_of([&] {
            const platform::File file(app.path("library"));
            bundle::find_number_after(file, bundle::inspect_image(file, platform::host_os()),
                                      "cudnn_version_");
        });
        REQUIRE((!problem || problem->status == GPU_ERROR_LIBRARY_DAMAGED));
        refused += problem ? 1 : 0;
    }
    CHECK(refused > 40);
}

TEST_CASE("SHA-256 matches the standard's examples") {
    const App app;
    write_file(app.path("short"), "abc");
    write_file(app.path("long"), std::string(1'000'000, 'a'));
    CHECK(platform::sha256(platform::File(app.path("short"))) ==
          "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    CHECK(platform::sha256(platform::File(app.path("long"))) ==
          "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST_CASE("the commit limit is explained as system memory") {
    bundle::SetFile file;
    file.path = "cufft64_12.dll";
    file.size = 287'000'000;
    // Windows' code is 1455. Linux has words only.
    const platform::LoadFailure failure = platform::classify_load_failure(
        1455, "x: cannot map zero-fill pages: Cannot allocate memory");
    const Error error = loader::explain_failure(failure, file, {});
    CHECK(error.status == GPU_ERROR_OUT_OF_HOST_MEMORY);
    CHECK(error.needed_bytes == file.size);
    CHECK_SAYS(error.message(), "system's memory, not the graphics card's", "paging file",
               "cufft64_12.dll");
}
