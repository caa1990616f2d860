"""gpuship::cufft_builtin with NVIDIA's toolkit, and the changes that docs/cufft.md shows."""

import os
import re
import shutil
from pathlib import Path

import harness as h
from builtin_cufft import EXAMPLE, check_pitch
from harness import configure, make, project, run, says
from linux_shims import NVCC, TOOLKIT, record_of, words_of


def documented(heading: str) -> str:
    """The first example under a heading."""
    page = (h.SOURCE / "docs/cufft.md").read_text(encoding="utf-8")
    return page.split(heading)[1].split("```")[1].partition("\n")[2]


def test_the_builtin_cuFFT_has_every_function_that_is_both_declared_and_exported(
    work: Path,
) -> None:
    """GPUSHIP_REAL_LIBRARIES names another toolkit, as the release check does."""
    toolkit = Path(os.environ.get("GPUSHIP_REAL_LIBRARIES") or TOOLKIT)
    source = h.SDK / "share/gpuship/gpuship_cufft.c"
    folders = [f"-I{h.SDK}/include", "-isystem", toolkit / "include"]
    headers = run(h.settings.cxx_compiler, "-E", "-xc++", *folders, toolkit / "include/cufftXt.h")
    declared = set(re.findall(r"(\w+) ?\(", headers))
    declared -= set(re.findall(r"static inline \w+ (\w+)\(", headers))
    exported = words_of(
        "cufft", "nm", "-D", "--defined-only", *toolkit.glob("lib*/libcufft.so.[0-9]*")
    )
    print(f"built-in cufft: {len(exported & declared)} functions")
    assert len(exported & declared) > 40
    for language in (["-xc", "-std=c99"], ["-xc++"]):
        warnings = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
        run(h.settings.c_compiler, "-c", *language, *warnings, *folders, source, cwd=work)
        assert exported & declared <= words_of(
            "cufft", "nm", "--defined-only", work / "gpuship_cufft.o"
        )


def test_the_existing_cuda_example_on_the_builtin_cuFFT_ships_only_cuBLAS(work: Path) -> None:
    configure(h.EXAMPLES / "existing_cuda", work, NVCC, "-DANALYSER_BUILTIN=ON", *h.PLAIN_COMPILER)
    make(work)
    assert record_of(work, "analyser")["links"] == ["cublas"]
    assert list(work.glob("cuda/*/libcublas.*")) and not list(work.glob("cuda/*/*fft*"))
    says(run(work / "analyse", code=None), "cuFFT 1")


def test_the_documented_changes_to_a_CMake_project_give_the_builtin_cuFFT(work: Path) -> None:
    roots = [f"-DCUDAToolkit_ROOT={TOOLKIT}", f"-DCUDA_TOOLKIT_ROOT_DIR={TOOLKIT}"]
    modern = documented("# cuFFT without cuFFT")
    # FindCUDAToolkit needs C or C++.
    alone = re.sub(r"find_package\(CUDAToolkit.*|CUDA::cudart_static", "", modern)
    for name, text, languages in [
        ("modern", modern, "CXX CUDA"),
        ("alone", alone, "CUDA"),
        ("old", documented("### FindCUDA"), "C CXX"),
    ]:
        source = project(work / name, text, languages)
        shutil.copy(EXAMPLE / "pitch.c", source / "app.cu")
        configure(source, source / "build", NVCC, *roots, *h.PLAIN_COMPILER)
        make(source / "build")
        check_pitch(source / "build" / "app")


def test_the_documented_command_line_gives_the_builtin_cuFFT(work: Path) -> None:
    shutil.copy(EXAMPLE / "pitch.c", work / "app.c")
    run(
        "sh", "-ec", documented("### A command line"), cwd=work, env={"SDK": h.SDK, "CUDA": TOOLKIT}
    )
    assert not re.search("libcu", run("readelf", "--dynamic", work / "app"))
    check_pitch(work / "app")
