"""The shims of the libraries that only applications call, and of the driver, on both systems."""

import json
import shutil
from pathlib import Path

import harness as h
from harness import FAKES, configure, files_in, launch, make, project, says, vendor_file

TOOLKIT = Path(h.settings.cuda_root)

# In NPP's style. The last is of a release that the catalog has never seen.
NPP_HEADERS = {
    "cuda_runtime_api.h": "#define CUDART_VERSION 13000",
    "nppdefs.h": "#pragma once\ntypedef enum { NPP_ERROR = -2, NPP_SUCCESS } NppStatus;",
    "npp.h": '#include "nppdefs.h"\n#include <nppi_filtering_functions.h>\n#include <npps.h>\n'
    "const int *\nnppGetLibVersion(void);",
    "nppi_filtering_functions.h": '#include "nppdefs.h"\nNppStatus\nnppiAddMajor(int nNumber);',
    "npps.h": '#include "nppdefs.h"\n#include "npps_of_the_future.h"',
    "npps_of_the_future.h": "/** nppsGone(int); */\nNppStatus nppsAddMajor(int);",
}


def test_a_program_gets_the_parts_of_NPP_that_it_calls_and_no_others(work: Path) -> None:
    text = f"""find_package(gpuship 1 REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE gpuship::npp)
target_link_options(app PRIVATE -s LINKER:--gc-sections)
gpuship_bundle(app FROM "{FAKES}/more13" STRICT)
"""
    source = project(work / "app", text)
    for name, code in NPP_HEADERS.items():
        (source / name).write_text(code + "\n")
    build = work / "build"
    configure(source, build, f"-DGPUSHIP_SHIM_INCLUDE_DIRS={source}", "-DCMAKE_BUILD_TYPE=Release")
    for function, part in [("nppsAddMajor", "npps"), ("nppiAddMajor", "nppif")]:
        call = f'printf("NPP %d gives %d", *nppGetLibVersion(), {function}(2))'
        (source / "main.c").write_text(
            f"#include <npp.h>\n#include <stdio.h>\nint main(void) {{ {call}; return 0; }}\n"
        )
        make(build)
        expected = {vendor_file("nppc", 13), vendor_file(part, 13), "gpuship-npp.json"}
        assert files_in(build / "cuda/13") == expected
        record = json.loads((build / "cuda/gpuship-program-app.json").read_text())
        assert record["parts"] == ["nppc", part]
        if not h.has_driver():
            says(launch(build / f"app{h.EXE}"), "NPP 13 gives -2")
        if not h.WINDOWS:
            says(launch(build / "app", env=h.use_standins(build)), "NPP 13 gives 15")
    shutil.rmtree(build / "cuda/13")
    says(launch(build / f"app{h.EXE}"), "NPP 0 gives -2")


def test_code_that_calls_cuInit_starts_with_no_driver_and_learns_why(work: Path) -> None:
    text = """find_package(gpuship 1 REQUIRED)
add_executable(app main.c per_thread.c)
target_link_libraries(app PRIVATE gpuship::cuda_driver)
gpuship_bundle(app STRICT)
"""
    source = project(work / "app", text)
    (source / "per_thread.c").write_text("""#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda.h>
int wait_for_own_stream(void) { return cuStreamSynchronize(NULL); }
""")
    (source / "main.c").write_text("""#include <cuda.h>
#include <stdio.h>
int wait_for_own_stream(void);
int main(void) {
    const char* text = "";
    size_t bytes = 0;
    const CUresult code = cuInit(0);
    if (code != CUDA_SUCCESS) cuGetErrorString(code, &text);
    cuDeviceTotalMem(&bytes, 0);
    printf("%d, %d GiB, %d. %s", code, (int)(bytes >> 30), wait_for_own_stream(), text);
    return cuStreamSynchronize(NULL) == CUDA_ERROR_NOT_SUPPORTED;
}
""")
    build = work / "build"
    configure(source, build, h.SHIM_HEADERS)
    make(build)
    assert files_in(build / "cuda") == {"gpuship-program-app.json"}
    says(
        launch(build / f"app{h.EXE}", env={"GPUSHIP_DISABLE": 1}),
        "100, 0 GiB, 100. The GPU is turned off",
    )
    if not h.has_driver():
        says(launch(build / f"app{h.EXE}"), "100, 0 GiB, 100. This computer has no NVIDIA")
    if not h.WINDOWS:
        # The stand-in is a driver that lacks the functions for a thread's own stream.
        says(launch(build / "app", env=h.use_standins(build)), "0, 8 GiB, 801.")


def test_NVIDIAs_compilers_and_cuRAND_give_the_same_bits_through_their_shims_with_no_card(
    work: Path,
) -> None:
    names = {"curand": "curand.h", "nvrtc": "nvrtc.h", "nvjitlink": "nvJitLink.h"}
    if h.WINDOWS or not all((TOOLKIT / "include" / header).exists() for header in names.values()):
        h.skip("it needs a whole toolkit for Linux")
    options = [f"-DTOOLKITS={TOOLKIT}", "-DNAMES=" + ";".join(names)]
    configure(h.SOURCE / "tests/gpu/libraries", work, *options)
    make(work)
    for name in names:
        folder = work / "programs" / name
        says(launch(folder / "shim", code=1), "returned")
        launch(folder / "gpuship", "bundle", "--features", name, "--from", TOOLKIT, "--to", folder)
        libraries = {"LD_LIBRARY_PATH": TOOLKIT / "lib64"}
        directly = launch(folder / "direct", code=None, env=libraries).split(" curandCreate")[0]
        says(directly, " bytes, ")
        says(launch(folder / "shim", code=None), directly.split(" curand")[0].split(" cuda")[0])
