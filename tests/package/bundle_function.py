"""gpuship_bundle()."""

import hashlib
import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import harness as h
from harness import EXE, FAKES, configure, files_in, launch, make, project, run, says, vendor_file

APP = """find_package(gpuship 1 REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE gpuship::gpuship)
gpuship_bundle(app ${BUNDLE})
install(TARGETS app DESTINATION "my app")
"""
OS = "windows" if h.WINDOWS else "linux"


def bundle(*words: object) -> str:
    return "-DBUNDLE=" + ";".join(map(str, words))


def check_whole(folder: Path) -> None:
    says(launch(folder / f"gpuship{EXE}", "verify", folder), "The bundle is whole")


def test_a_bundle_lies_beside_each_configuration_and_the_installed_program(work: Path) -> None:
    build = work / "build"
    arguments = bundle("FEATURES", "fft", "FROM", FAKES / "12", FAKES / "13", "CUDA", 12, 13)
    configure(project(work / "app", APP), build, arguments, "-GNinja Multi-Config")
    expected = {f"app{EXE}", f"gpuship{EXE}", h.LIBRARY, "gpuship-NOTICES.md"}
    expected |= {"cuda/gpuship-program-app.json"}
    for cuda in (12, 13):
        expected |= {
            f"cuda/{cuda}/gpuship-fft.json",
            f"cuda/{cuda}/{vendor_file('cufft', cuda - 1)}",
        }
    for configuration in ("Debug", "Release"):
        says(make(build, "--config", configuration), "Copying")
        assert files_in(build / configuration) >= expected
    assert "Copying" not in make(build, "--config", "Release")
    shutil.rmtree(build / "Release" / "cuda")
    make(build, "--config", "Release", "--target", "app")
    check_whole(build / "Release")

    install = [h.settings.cmake, "--install", build, "--config", "Release", "--prefix", "/opt/x"]
    run(*install, env={"DESTDIR": work / "root"})
    listed = (build / "install_manifest.txt").read_text().splitlines()
    assert set(listed) == {f"/opt/x/my app/{name}" for name in expected}
    shutil.rmtree(build)
    moved = (work / "root/opt/x/my app").rename(work / "moved")
    assert files_in(moved) == expected
    check_whole(moved)
    if not h.has_driver():
        h.check_runs(moved / f"app{EXE}")
    if not h.WINDOWS:
        says(launch(moved / "app", env=h.use_standins(moved)), "Bin 2 is 4")
    (moved / h.LIBRARY).unlink()
    says(launch(moved / f"gpuship{EXE}", "verify", moved, code=1), f"missing: {h.LIBRARY}")


def test_wrong_arguments_and_sources_stop_the_build_with_a_reason(work: Path) -> None:
    places = project(work / "app", APP), work / "build"
    says(
        configure(*places, bundle("FEATURES", "ftt"), code=1),
        "FEATURES are fft, gemm, conv, curand",
    )
    says(configure(*places, bundle("CUDA", 11), code=1), "CUDA takes 12 and 13")
    says(configure(*places, bundle("fft"), code=1), "'fft' is unknown")
    configure(*places, bundle("FEATURES", "gemm", "FROM", FAKES / "early"))
    says(make(work / "build", code=1), "have no cuBLAS")


def publish(index: Path, name: str, files: list[Path]) -> dict[str, str]:
    """Puts a wheel in a package index on disk, and returns its pin."""
    wheel = index / name / "1.0.whl"
    wheel.parent.mkdir(parents=True)
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in files:
            archive.write(file, f"nvidia/x/bin/{file.name}")
        archive.writestr(f"{name.replace('-', '_')}-1.0.dist-info/License.txt", f"NVIDIA {name}")
    sha256 = hashlib.sha256(wheel.read_bytes()).hexdigest()
    links = f'<a href="0.9.whl#sha256={"0" * 64}"></a><a href="1.0.whl#sha256={sha256}"></a>'
    (index / name / "index.html").write_text(links)
    return {"version": "1.0", "sha256": sha256}


def test_DOWNLOAD_takes_pinned_wheels_once_and_refuses_another_hash(work: Path) -> None:
    index = work / "index"
    pins = {
        f"nvidia-{stem}-cu12": publish(
            index, f"nvidia-{stem}-cu12", list((FAKES / "12").glob(f"*{stem}*"))
        )
        for stem in ("cublas", "cudnn")
    }
    (work / "pins.json").write_text(json.dumps({"wheels": {OS: pins}}))
    options = [
        f"-DGPUSHIP_PACKAGE_INDEX={index.as_uri()}",
        f"-DGPUSHIP_PACKAGE_PINS={work}/pins.json",
    ]
    build = work / "build"
    cache = {"GPUSHIP_CACHE": work / "cache"}
    configure(
        project(work / "app", APP),
        build,
        bundle("FEATURES", "conv", "DOWNLOAD"),
        *options,
        env=cache,
    )

    wheel = index / "nvidia-cudnn-cu12" / "1.0.whl"
    good = wheel.read_bytes()
    wheel.write_bytes(good + b"x")
    says(make(build, code=1), "not the pinned")
    wheel.unlink()
    says(make(build, code=1), "cannot download")
    wheel.write_bytes(good)
    make(build)
    check_whole(build)
    assert (build / "cuda/12/LICENSE-cuDNN.txt").read_text() == "NVIDIA nvidia-cudnn-cu12"
    assert (build / "cuda/12/LICENSE-cuBLAS.txt").read_text() == "NVIDIA nvidia-cublas-cu12"
    shutil.rmtree(index)
    shutil.rmtree(build / "cuda")
    make(build)
    check_whole(build)


def test_DOWNLOAD_gets_the_real_libraries_for_Maxwell_and_later(work: Path) -> None:
    h.need_release_check()
    arguments = bundle("FEATURES", "fft", "gemm", "conv", "DOWNLOAD", "CUDA", 12, 13)
    configure(project(work / "app", APP), work / "build", arguments)
    output = make(work / "build")
    print(output)
    says(output, "Cards: Maxwell 5.0 5.2, Pascal 6.0 6.1", "Blackwell")
    assert "warning" not in output
    check_whole(work / "build")
    for cuda in (12, 13):
        for library in ("cuFFT", "cuBLAS", "cuDNN"):
            says((work / f"build/cuda/{cuda}/LICENSE-{library}.txt").read_text("latin-1"), "NVIDIA")


def test_bundling_and_verifying_a_large_file_take_under_100_MB(work: Path) -> None:
    if h.WINDOWS:
        h.skip("it reads the peak from Linux")
    library = Path(shutil.copy(FAKES / "13" / vendor_file("cufft", 12), work))
    os.truncate(library, 300_000_000)
    command = h.SDK / "bin" / "gpuship"
    arguments = ["bundle", "--from", work, "--features", "fft", "--to", work / "app"]
    says(run(command, *arguments), "Copying cuda/13/libcufft.so.12 (300 MB)")
    says(run(command, *arguments), "is up to date")
    says(run(command, "verify", work / "app"), "The bundle is whole")
    import resource

    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 < 100e6


def test_bundling_into_a_deep_folder_gives_Windows_only_long_forms(work: Path) -> None:
    """Wine accepts a plain path of any length, so this reads the paths that it was given."""
    if not h.EMULATOR:
        h.skip("it needs Wine's trace")
    deep = work / ("d" * (223 - len(str(work))))
    source = shutil.copytree(FAKES / "12", deep / ("s" * 40))
    (deep / "cuda" / "12" / ("mine" * 8)).mkdir(parents=True)
    (deep / "cuda" / "12" / ("mine" * 8) / "notes.txt").write_text("kept")
    command = h.SDK / "bin" / "gpuship.exe"
    trace = ""
    for features in ("fft", "conv", "conv"):
        arguments = ["bundle", "--from", source, "--features", features, "--to", deep]
        trace += launch(
            command, *arguments, "--program", "app", env={"GPUSHIP_WINE_DEBUG": "+file"}
        )
    says(trace, "is up to date")
    assert (deep / "cuda" / "12" / ("mine" * 8) / "notes.txt").read_text() == "kept"
    assert {path.name for path in (deep / "cuda").iterdir()} == {"12", "gpuship-program-app.json"}
    given = re.findall(r'RtlDosPathNameToNtPathName_U_WithStatus \(L"([^"]*)"', trace)
    lengths = {path: len(path.replace("\\\\", "\\")) for path in given}
    assert max(lengths.values()) >= 260
    assert not [it for it in given if lengths[it] >= 248 and not it.startswith(r"\\\\?")]
