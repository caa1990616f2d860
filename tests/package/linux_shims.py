"""Existing CUDA code on Linux, with NVIDIA's real headers and libraries."""

import json
import os
import re
import shutil
from pathlib import Path

import harness as h
from harness import configure, make, project, run, says

TOOLKIT = Path(h.settings.cuda_root)
NVCC = f"-DCMAKE_CUDA_COMPILER={TOOLKIT}/bin/nvcc"


def record_of(build: Path, program: str) -> dict:
    return json.loads((build / "cuda" / f"gpuship-program-{program}.json").read_text())


def test_the_existing_cuda_example_starts_with_cuFFT_present_or_cut_short_or_missing(
    work: Path,
) -> None:
    configure(h.EXAMPLES / "existing_cuda", work, NVCC, *h.PLAIN_COMPILER)
    make(work)
    record = record_of(work, "analyser")
    assert record["architectures"] == ["75-real;80-real;90-real;90-virtual"]
    assert sorted(record["links"]) == ["cublas", "cufft"]
    cuda = int(record["toolkit"].split(".")[0])
    dynamic = run("readelf", "--wide", "--dynamic", "--dyn-syms", work / "libanalyser.so")
    assert not re.search(r"libcu|\bcufft[A-Z]|\bcublas[A-Z]", dynamic), dynamic

    says(run(work / "analyse", code=None), f"cuFFT {cuda - 1}.")
    cufft = work / "cuda" / str(cuda) / h.vendor_file("cufft", cuda - 1)
    os.truncate(cufft, 1 << 20)
    says(run(work / "analyse", code=1), "cufftGetProperty returned 7", f"{cufft} is cut short")
    cufft.unlink()
    says(run(work / "analyse", code=1), "cufftGetProperty returned 7", f"{cufft} is missing")


def words_of(prefix: str, *command: object) -> set[str]:
    return set(re.findall(rf"\b_*{prefix}[A-Za-z]\w*", run(*command)))


def exports_of(prefix: str, files: list[Path]) -> set[str]:
    is_dll = files[0].suffix == ".dll"
    tool = ["llvm-readobj", "--coff-exports"] if is_dll else ["nm", "-D", "--defined-only"]
    return words_of(prefix, *tool, *files)


def declared_in(headers: list[Path]) -> set[str]:
    code = "".join(path.read_text("latin-1") for path in headers)
    declared = set(re.findall(r"(\w+)\s*\(", re.sub(r"/\*.*?\*/|//[^\n]*", "", code, flags=re.S)))
    inline = set(re.findall(r"static inline \w+ (\w+) ?\(", code))
    return declared - (inline - set(re.findall(r"extern \w+ (\w+) ?\(", code)))


def build_shims(work: Path, shims: list[str], headers: list[Path]) -> None:
    targets = " ".join(f"gpuship::{shim}" for shim in shims)
    text = f"""find_package(gpuship 1 REQUIRED)
add_library(app STATIC main.c)
target_link_libraries(app PRIVATE {targets})
"""
    option = "-DGPUSHIP_SHIM_INCLUDE_DIRS=" + ";".join(map(str, headers))
    configure(project(work / "app", text, "C CXX"), work, option, "-DCMAKE_CXX_FLAGS=-Werror")
    make(work, "--target", *(f"gpuship_shim_{shim}" for shim in shims))


def defined_by(archive: Path) -> set[str]:
    names = re.findall(r" T (\w+)", run("nm", "--defined-only", archive))
    assert len(names) == len(set(names)), "two units define one function"
    return set(names)


def test_the_shims_have_every_function_that_is_both_declared_and_exported(work: Path) -> None:
    """GPUSHIP_REAL_LIBRARIES names another toolkit, for either system, in the release check."""
    toolkit = Path(os.environ.get("GPUSHIP_REAL_LIBRARIES") or TOOLKIT)
    includes = [toolkit / "include", Path(h.settings.cudnn_headers)]
    folders = [toolkit / name for name in ("lib", "lib64", "bin", "bin/x86_64")]
    folders.append(Path("/usr/lib/x86_64-linux-gnu"))

    def files_of(pattern: str, places: list[Path]) -> list[Path]:
        """From the first place that has any."""
        for place in places:
            if found := [file for file in place.glob("*") if re.fullmatch(pattern, file.name)]:
                return found
        return []

    def libraries(stem: str) -> list[Path]:
        return files_of(rf"lib{stem}\.so\.\d+|{stem}(64)?_[\d_]+\.dll", folders)

    prefixes = [
        "cufft",
        "cublas",
        "cudnn",
        "curand",
        "cusolver",
        "cusparse",
        "npp",
        "nvjpeg",
        "nvrtc",
        "nvJitLink",
    ]
    if toolkit == TOOLKIT:
        prefixes = [prefix for prefix in prefixes if prefix != "npp" and libraries(prefix)]
    build_shims(work, [prefix.lower() for prefix in prefixes], includes)
    for prefix in prefixes:
        exported = exports_of(
            prefix, libraries({"cublas": "cublas(Lt)?", "npp": "npp[a-z]+"}.get(prefix, prefix))
        )
        wanted = exported & declared_in(files_of(rf"{prefix}.*\.h", includes))
        defined = defined_by(work / f"libgpuship_shim_{prefix.lower()}.a")
        print(f"{prefix}: {len(wanted)} functions")
        assert len(wanted) > 10 and wanted <= defined, wanted - defined

    # Each of NPP's units is named after the file that has its functions.
    for unit in work.glob("CMakeFiles/gpuship_shim_npp.dir/*/*.o"):
        elsewhere = exports_of("npp", libraries(rf"(?!{unit.name.split('.')[0]}[.6])npp[a-z]+"))
        assert not defined_by(unit) & elsewhere, unit


def test_the_drivers_shim_has_every_function_under_the_names_that_programs_link(work: Path) -> None:
    build_shims(work, ["cuda_driver"], [TOOLKIT / "include"])
    defined = defined_by(work / "libgpuship_shim_cuda_driver.a")
    for options in ([], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]):
        code = run(h.settings.c_compiler, "-E", *options, TOOLKIT / "include/cuda.h")
        declared = set(re.findall(r"(?<!inline )CUresult (cu\w+) ?\(", code))
        assert len(declared) > 400 and declared <= defined, declared - defined


def test_the_architectures_of_every_part_are_recorded_however_they_are_given(work: Path) -> None:
    text = """add_subdirectory(dsp)
add_executable(app main.c)
target_link_libraries(app PRIVATE $<BUILD_INTERFACE:dsp::by_flags>)
target_sources(app PRIVATE $<TARGET_OBJECTS:every>)
gpuship_bundle(app)
"""
    source = project(work / "app", text, "C CUDA")
    (source / "dsp").mkdir()
    (source / "main.c").write_text("void by_flags(void);\nint main(void) { by_flags(); }\n")
    (source / "dsp" / "kernel.cu").write_text(
        'static __global__ void kernel() {}\nextern "C" void NAME() { kernel<<<1, 1>>>(); }'
    )
    (source / "dsp" / "CMakeLists.txt").write_text("""find_package(gpuship 1 REQUIRED)
add_library(by_flags STATIC kernel.cu)
set_target_properties(by_flags PROPERTIES CUDA_ARCHITECTURES OFF)
add_library(dsp::by_flags ALIAS by_flags)
target_compile_options(by_flags PRIVATE -gencode=arch=compute_75,code=sm_75)
add_library(flags INTERFACE)
target_compile_options(flags INTERFACE "SHELL:-gencode arch=compute_80,code=[sm_86,compute_80]")
target_link_libraries(by_flags PUBLIC gpuship::static PRIVATE flags)
target_compile_definitions(by_flags PRIVATE NAME=by_flags)
add_library(every OBJECT kernel.cu)
target_compile_definitions(every PRIVATE NAME=every)
set_target_properties(every PROPERTIES CUDA_ARCHITECTURES all-major)
""")
    configure(source, work / "build", NVCC, *h.PLAIN_COMPILER)
    make(work / "build", "--target", "app")
    by_flags, every = sorted(record_of(work / "build", "app")["architectures"], key=len)
    assert by_flags == "75-real;86-real;80-virtual"
    says(every, "80-real;90-real;", "0-virtual")
    assert "86" not in every


def test_a_record_holds_the_code_that_nvcc_made_and_not_what_the_flags_name(work: Path) -> None:
    text = """find_package(gpuship 1 REQUIRED)
add_library(no_kernel OBJECT empty.cu)
set_target_properties(no_kernel PROPERTIES CUDA_ARCHITECTURES 80-real)
function(program name architectures)
    add_executable(${name} k.cu $<TARGET_OBJECTS:no_kernel>)
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
    target_compile_options(${name} PRIVATE ${ARGN})
    gpuship_bundle(${name} NO_COMMAND STRICT)
endfunction()
program(repeated OFF -arch=sm_75 -arch=sm_89)
program(per_config 86-real "$<$<CONFIG:Debug>:-gencode=arch=compute_75,code=compute_75>")
program(from_file OFF "SHELL:--options-file \\"${CMAKE_SOURCE_DIR}/options\\"")
program(packed 90a-real -Xfatbin=-compress-all)
program(ptx_only 80-virtual)
program(separable 86)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
# As libraries do that pick a kernel for the card in hand.
add_library(for_hopper OBJECT k.cu)
set_target_properties(for_hopper PROPERTIES CUDA_ARCHITECTURES 90-real)
target_compile_definitions(for_hopper PRIVATE main=f k=g)
program(choosing 75-real)
target_link_libraries(choosing PRIVATE for_hopper)
add_subdirectory(sub)
gpuship_bundle(elsewhere NO_COMMAND)
"""
    source = project(work / "app", text, "CUDA")
    (source / "k.cu").write_text("__global__ void k() {}\nint main() { k<<<1, 1>>>(); return 0; }")
    (source / "empty.cu").write_text("int unrelated() { return 0; }\n")
    (source / "options").write_text("-gencode arch=compute_80,code=sm_86")
    (source / "sub").mkdir()
    (source / "sub" / "CMakeLists.txt").write_text("""add_executable(elsewhere ../k.cu)
set_target_properties(elsewhere PROPERTIES CUDA_ARCHITECTURES 89-real RUNTIME_OUTPUT_DIRECTORY ..)
""")
    build = work / "build"
    configure(source, build, NVCC, "-DCMAKE_BUILD_TYPE=Release")
    make(build)
    expected = {
        "repeated": "89-real;89-virtual",
        "per_config": "86-real",
        "from_file": "86-real",
        "packed": "90a-real",
        "ptx_only": "80-virtual",
        "separable": "86-real;86-virtual",
        "choosing": "75-real;90-real",
        "elsewhere": "89-real",
    }
    for _ in range(2):
        for name, code in expected.items():
            assert record_of(build, name)["architectures"] == [code], name
        # The records come back with no link, and a link that was killed does not block the next.
        shutil.rmtree(build / "cuda")
        os.truncate(build / "packed", 2000)
        os.utime(build / "packed", (1, 1))
        make(build)


def test_a_shim_serves_an_old_project_whose_languages_and_imports_are_in_a_subdirectory(
    work: Path,
) -> None:
    source = work / "app"
    (source / "dsp").mkdir(parents=True)
    (source / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.8)
project(top C)
add_subdirectory(dsp)
add_executable(app "{h.PROJECTS}/cufft_caller.c")
target_link_libraries(app PRIVATE gpuship::gpuship dsp gpuship::cufft)
""")
    (source / "dsp" / "dsp.cu").write_text(
        "#include <cufft.h>\nint plan(cufftHandle* made) { return cufftCreate(made); }\n"
    )
    (source / "dsp" / "CMakeLists.txt").write_text(f"""enable_language(CUDA)
find_package(gpuship 1 REQUIRED)
add_library(theirs INTERFACE IMPORTED)
set_target_properties(theirs PROPERTIES INTERFACE_LINK_LIBRARIES gpuship::cufft)
add_library(dsp SHARED dsp.cu)
target_link_libraries(dsp PRIVATE theirs)
gpuship_bundle(dsp FROM "{TOOLKIT}")
install(TARGETS dsp LIBRARY DESTINATION plugins COMPONENT Runtime)
""")
    build = work / "build"
    configure(source, build, NVCC, *h.PLAIN_COMPILER)
    make(build)
    says(run(build / "app"), "cuFFT 1", f"Libraries under {build}/dsp")
    install = [h.settings.cmake, "--install", build, "--prefix", work / "installed", "--component"]
    run(*install, "Unspecified")
    assert not (work / "installed").exists()
    run(*install, "Runtime")
    says(run(work / "installed/plugins/gpuship", "verify", work / "installed/plugins"), "is whole")


def test_a_shim_serves_a_project_of_CUDA_alone(work: Path) -> None:
    text = f"""find_package(gpuship 1 REQUIRED)
add_executable(app "{h.PROJECTS}/cufft_caller.c")
set_source_files_properties("{h.PROJECTS}/cufft_caller.c" PROPERTIES LANGUAGE CUDA)
target_link_libraries(app PRIVATE gpuship::cufft)
"""
    configure(project(work / "app", text, "CUDA"), work / "build", NVCC)
    make(work / "build")
    says(run(work / "build" / "app", code=1), "cuFFT returned 7", "is missing")
