"""`gpuship audit` on either system's files, and through gpuship_bundle()."""

import json
import os
import shutil
from pathlib import Path

import harness as h
from harness import EXE, SDK, configure, launch, make, project, run, says

COMMAND = SDK / "bin" / f"gpuship{EXE}"
TARGETS = {"x64": "x86_64", "x86": "i686", "arm64": "aarch64"}


def scratch_beside(path: Path) -> Path:
    """Makes the folder of `path`, and one in the case's own folder for the compiler's files."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (work,) = (folder for folder in path.parents if folder.name.startswith("gpuship case"))
    (work / "parts").mkdir(exist_ok=True)
    return work / "parts"


def windows_file(path: Path, *imports: str, delayed: str = "", machine: str = "x64") -> Path:
    """A real image, from LLD, that calls one function of each DLL."""
    h.need("clang", "lld-link")
    parts = scratch_beside(path)
    names = [*imports, *filter(None, [delayed])]
    code = "".join(f"__declspec(dllimport) void f{index}(void);\n" for index in range(len(names)))
    calls = "".join(f"f{index}();" for index in range(len(names)))
    code += f"void __stdcall __delayLoadHelper2(int a, int b) {{}}\nvoid start(void) {{{calls}}}"
    (parts / "a.c").write_text(code)
    run("clang", f"--target={TARGETS[machine]}-pc-windows-msvc", "-c", "a.c", cwd=parts)
    for index, name in enumerate(names):
        (parts / "a.def").write_text(f'LIBRARY "{name}"\nEXPORTS\nf{index}\n')
        run("lld-link", f"-machine:{machine}", "-def:a.def", f"-out:{index}.lib", cwd=parts)
    options = ["-subsystem:console" if path.suffix == ".exe" else "-dll", "-entry:start"]
    options += [f"-delayload:{delayed}"] if delayed else []
    libraries = [f"{index}.lib" for index in range(len(names))]
    run(
        "lld-link", "-nodefaultlib", "-safeseh:no", *options, "a.o", *libraries, "-out:a", cwd=parts
    )
    return Path(shutil.copy(parts / "a", path))


def linux_file(path: Path, *imports: str, runpath: str = "") -> Path:
    h.need("gcc")
    parts = scratch_beside(path)
    (parts / "a.c").write_text("int main(void) { return 0; }")
    for name in imports:
        run("gcc", "-shared", "a.c", f"-Wl,-soname,{name}", "-o", name, cwd=parts)
    options = ["-shared"] if ".so" in path.name else []
    options += [f"-Wl,-rpath,{runpath}"] if runpath else []
    run("gcc", *options, "a.c", "-Wl,--no-as-needed", *imports, "-o", path, cwd=parts)
    return path


def audit(folder: Path, *options: object) -> dict:
    report = json.loads(launch(COMMAND, "audit", folder, "--json", *options, code=None))
    launch(COMMAND, "audit", folder, *options, code=0 if report["ok"] else 1)
    assert report["ok"] == (not report["findings"])
    return report


def found(report: dict, key: str = "findings") -> set[tuple[str, str, str]]:
    return {(it["file"], it["import"], it["kind"]) for it in report[key]}


def test_audit_names_what_a_clean_Windows_lacks_with_the_file_and_the_cure(work: Path) -> None:
    expected = {
        "cufft64_11.dll": ("nvidia", "Link gpuship::cufft"),
        "cublasLt64_13.dll": ("nvidia", "Link gpuship::cublas"),
        "cudnn_ops64_9.dll": ("nvidia", "Link gpuship::cudnn"),
        "cudart64_12.dll": ("nvidia", "CUDA::cudart_static"),
        "curand64_10.dll": ("nvidia", "Link gpuship::curand"),
        "cusolver64_11.dll": ("nvidia", "Link gpuship::cusolver"),
        "cusolverMg64_11.dll": ("nvidia", "Ship it beside the program"),
        "cusparse64_12.dll": ("nvidia", "Link gpuship::cusparse"),
        "nvjpeg64_13.dll": ("nvidia", "Link gpuship::nvjpeg"),
        "nvjpeg2k_0.dll": ("nvidia", "no shim"),
        "nvJitLink_130_0.dll": ("nvidia", "Link gpuship::nvjitlink"),
        "cufftw64_11.dll": ("nvidia", "no shim"),
        "nppial64_12.dll": ("nvidia", "Link gpuship::npp "),
        "nvrtc64_120_0.dll": ("nvidia", "Link gpuship::nvrtc"),
        "nvcuda.dll": ("driver", "Link gpuship::cuda_driver"),
        "VCRUNTIME140_1.dll": ("vc_runtime", "/MT"),
        "MSVCP140_ATOMIC_WAIT.dll": ("vc_runtime", "/MT"),
        "VCOMP140.DLL": ("openmp", "Ship it"),
        "libomp140.x86_64.dll": ("openmp", "Ship it"),
        "VCRUNTIME140_1D.dll": ("debug_runtime", "Release"),
        "ucrtbased.dll": ("debug_runtime", "Release"),
        "libstdc++-6.dll": ("compiler_runtime", "-static"),
        "gpuship.dll": ("gpuship", "gpuship_bundle()"),
    }
    present = ["KERNEL32.dll", "api-ms-win-crt-heap-l1-1-0.dll", "ucrtbase.dll", "msvcrt.dll"]
    app = work / "app"
    windows_file(app / "a.exe", *expected, *present, "python312.dll")
    windows_file(app / "data" / "old.bin", "MSVCR100.dll", delayed="nvml.dll", machine="x86")
    (app / "notes.txt").write_text("MZ is how this text starts. " * 9)
    (app / "empty").touch()

    report = audit(app)
    assert found(report) == {
        *(("a.exe", name, kind) for name, (kind, _) in expected.items()),
        ("data/old.bin", "MSVCR100.dll", "vc_runtime"),
        ("data/old.bin", "nvml.dll", "driver"),
    }
    for finding in report["findings"]:
        assert finding["delayed"] == (finding["import"] == "nvml.dll")
        says(finding["cure"], expected.get(finding["import"], ("", " "))[1])
    assert found(report, "unknown") == {("a.exe", "python312.dll", "unknown")}
    assert report["files"] == 2
    text = launch(COMMAND, "audit", app, code=1)
    says(text, "a.exe needs cufft64_11.dll", "data/old.bin delay-loads nvml.dll", "note: a.exe")
    assert "debug_runtime" not in {kind for *_, kind in found(audit(app, "--debug"))}
    says(launch(COMMAND, "audit", work / "nowhere", code=2), "is not a folder")


def test_audit_counts_a_shipped_DLL_only_where_Windows_will_find_it(work: Path) -> None:
    app = work / "app"
    windows_file(app / "a.exe", "CURAND64_10.DLL")
    windows_file(app / "curand64_10.dll")
    windows_file(app / "vcruntime140.dll")
    windows_file(app / "filters" / "b.dll", "vcruntime140.dll")
    windows_file(app / "cuda/12/cublas64_12.dll", "cublasLt64_12.dll", "nvcuda.dll")
    windows_file(app / "cuda/12/cublasLt64_12.dll")
    assert audit(app)["ok"]

    windows_file(app / "c.exe", "cublas64_12.dll", "msvcp140.dll", "ucrtbased.dll", "nvcuda.dll")
    windows_file(app / "msvcp140.dll", machine="arm64")
    for name in ("ucrtbased.dll", "nvcuda.dll", "gpuship.dll", "dsp.dll"):
        shutil.copy(app / "curand64_10.dll", app / name)
    windows_file(app / "echo.vst3", "gpuship.dll", "vcruntime140.dll", "dsp.dll")
    os.truncate(shutil.copy(app / "a.exe", app / "cut.exe"), 1030)
    report = audit(app)
    assert {it[:2] for it in found(report)} == {
        *(("c.exe", name) for name in ("cublas64_12.dll", "msvcp140.dll")),
        *(("c.exe", name) for name in ("ucrtbased.dll", "nvcuda.dll")),
        *(("echo.vst3", name) for name in ("gpuship.dll", "vcruntime140.dll", "dsp.dll")),
        ("cut.exe", None),
    }
    says(json.dumps(report), "Link gpuship::loader", "is cut short")
    assert audit(app, "--file", app / "filters" / "b.dll")["ok"]
    assert not audit(app, "--plugin", app / "filters" / "b.dll")["ok"]


def test_audit_copies_just_the_runtime_that_is_needed_and_keeps_it_current(work: Path) -> None:
    app, redist = work / "app", work / "redist"
    windows_file(app / "a.exe", "MSVCP140.dll")
    windows_file(redist / "msvcp140.dll", "VCRUNTIME140.dll")
    windows_file(redist / "vcruntime140.dll")
    windows_file(redist / "concrt140.dll")
    report = audit(app, "--runtime-from", redist)
    assert report["ok"] and report["copied"] == ["msvcp140.dll", "vcruntime140.dll"]
    assert h.files_in(app) == {"a.exe", *report["copied"]}
    newer = windows_file(redist / "vcruntime140.dll", "kernel32.dll")
    audit(app, "--runtime-from", redist)
    assert (app / newer.name).read_bytes() == newer.read_bytes()


def test_audit_reads_Linux_files_and_their_search_paths(work: Path) -> None:
    app = work / "app"
    imports = ["libcurand.so.10", "libcuda.so.1", "libgomp.so.1", "libasan.so.8", "libm.so.6"]
    linux_file(app / "bin" / "a", *imports, runpath="/usr/local/cuda/lib64:$ORIGIN/../lib")
    linux_file(app / "lib" / "libcurand.so.10")
    linux_file(app / "lib" / "libdsp.so", "libcurand.so.10")
    assert found(audit(app)) == {
        ("bin/a", "libcuda.so.1", "driver"),
        ("bin/a", "libgomp.so.1", "openmp"),
        ("bin/a", "libasan.so.8", "debug_runtime"),
        ("lib/libdsp.so", "libcurand.so.10", "nvidia"),
    }


def test_audit_finds_the_libraries_of_a_frozen_Python_package(work: Path) -> None:
    app = work / "app"
    blas, fortran, quadmath = "libopenblas-1a2b.dll", "libgfortran-3c.so.5", "libquadmath-4d.so.0"
    windows_file(app / "sonar.exe", "kernel32.dll")
    windows_file(app / "scipy.libs" / blas, "kernel32.dll")
    windows_file(app / "scipy" / "linalg" / "_fblas.pyd", blas)
    windows_file(app / "acme" / "_dsp.pyd", blas)
    linux_file(app / "scipy.libs" / quadmath)
    (app / fortran).symlink_to(linux_file(app / "scipy.libs" / fortran, quadmath))
    report = audit(app)
    assert report["ok"] and found(report, "unknown") == {("acme/_dsp.pyd", blas, "unknown")}


def test_the_SDK_needs_nothing_that_a_clean_machine_lacks(_work: Path) -> None:
    report = audit(SDK)
    assert report["ok"] and not report["unknown"] and report["files"] >= 3, report


def test_a_bundle_names_each_import_however_it_was_linked_and_STRICT_stops(work: Path) -> None:
    curand, cufft = h.vendor_file("curand", 10), h.vendor_file("cufft", 11)
    driver = "nvcuda.dll" if h.WINDOWS else "libcuda.so.1"
    text = f"""find_package(gpuship 1 REQUIRED)
foreach(name {curand} {cufft} {driver})
    # In place of NVIDIA's, which a project knows only by its path.
    list(LENGTH paths index)
    add_library(theirs${{index}} SHARED theirs.c)
    target_compile_definitions(theirs${{index}} PRIVATE NAME=f${{index}})
    set_target_properties(theirs${{index}} PROPERTIES OUTPUT_NAME ${{name}} PREFIX "" SUFFIX ""
                          RUNTIME_OUTPUT_DIRECTORY toolkit LIBRARY_OUTPUT_DIRECTORY toolkit)
    # GNU ld links with a DLL itself.
    set(path "${{CMAKE_BINARY_DIR}}/toolkit/${{name}}")
    add_library(path${{index}} SHARED IMPORTED)
    set_target_properties(path${{index}} PROPERTIES IMPORTED_LOCATION "${{path}}"
                          IMPORTED_IMPLIB "${{path}}")
    list(APPEND paths path${{index}})
endforeach()
add_library(dsp SHARED dsp.c)
set_target_properties(dsp PROPERTIES RUNTIME_OUTPUT_DIRECTORY dsp LIBRARY_OUTPUT_DIRECTORY dsp)
add_dependencies(dsp theirs0 theirs1 theirs2)
target_link_libraries(dsp PRIVATE ${{paths}})
add_executable(app main.c)
target_link_libraries(app PRIVATE dsp gpuship::gpuship)
gpuship_bundle(app ${{STRICT}})
"""
    source = project(work / "app", text)
    (source / "theirs.c").write_text("int NAME(void) { return 0; }")
    (source / "dsp.c").write_text("int f0(), f1(), f2(); int dsp() { return f0() + f1() + f2(); }")
    configure(source, work / "build")
    output = make(work / "build")
    says(output, "CMake Warning", "gpuship_bundle(app): this will not start on a clean machine")
    says(output, f"needs {curand}", f"needs {cufft}", "Link gpuship::cufft", f"needs {driver}")
    configure(source, work / "build", "-DSTRICT=STRICT")
    for _ in range(2):
        says(make(work / "build", code=1), "CMake Error", f"needs {curand}")
