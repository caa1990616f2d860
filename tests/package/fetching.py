"""`gpuship fetch` and what it brings. Every case names a server on the loopback address."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import harness as h
from harness import FAKES, files_in, launch, run, says, vendor_file
from index_server import OS, Index, serving

COMMAND = h.SDK / "bin" / f"gpuship{h.EXE}"
STANDIN = h.BUILD / "bin" / f"gpuship_cli_standin{h.EXE}"
DRIVER = {"FAKE_DRIVER": FAKES / "driver" / ("nvcuda.dll" if h.WINDOWS else "libcuda.so.1")}
for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]


def application(work: Path, index: Index, features: str = "gemm", *options: str) -> Path:
    """A folder whose record has the index's pins, and names it as the mirror."""
    app = work / "Zürich app"
    pins = ["--on-demand", "--pins", index.pins_file(), "--mirror", index.url]
    named = ["--features", features] if features else []
    launch(COMMAND, "bundle", "--to", app, "--program", "app", *named, *pins, *options)
    return app


def fetch(app: Path, *options: object, **more) -> str:
    return launch(COMMAND, "fetch", "--to", app, "--cuda", 13, *options, **more)


def on_standins(*arguments: object, code: int = 0, **machine: object) -> str:
    return launch(STANDIN, *arguments, code=code, env={**DRIVER, **machine})


def events_in(output: str) -> list[dict]:
    return json.loads("[" + output.replace('} {"event"', '},{"event"') + "]")


def shipped_files(app: Path) -> dict[str, bytes]:
    return {name: (app / name).read_bytes() for name in files_in(app) if "/.gpuship" not in name}


def generations_in(app: Path) -> list[str]:
    return sorted(path.name for path in (app / "cuda").iterdir() if path.is_dir())


def test_fetch_brings_the_generation_that_suits_the_machine_and_keeps_one_that_works(
    work: Path,
) -> None:
    with serving(work) as index:
        app = application(work, index)
        says(on_standins("doctor", "--dir", app), "gemm: GPU_ERROR_NOT_SHIPPED", "can be fetched")
        says(on_standins("fetch", "--to", app), "for CUDA 13 are ready")
        assert (generations_in(app), index.downloads()) == (["13"], ["nvidia_cublas"])
        assert (app / "cuda/13/LICENSE-cuBLAS.txt").read_text() == "NVIDIA nvidia-cublas"
        says(on_standins("doctor", "--dir", app), "gemm: ready")
        says(launch(COMMAND, "verify", app), "is whole: 3 files")
        if "built with CUDA 13" in on_standins("doctor"):
            return

        says(on_standins("fetch", "--to", app, FAKE_CAPABILITY=61), "for CUDA 12 are ready")
        assert (generations_in(app), index.downloads()) == (["12"], ["nvidia_cublas_cu12"])
        says(on_standins("fetch", "--to", app), "for CUDA 12 are installed already")
        says(launch(COMMAND, "fetch", "--remove", "--to", app), "has been removed")
        assert files_in(app) == {"cuda/gpuship-program-app.json"} and index.requests == []
        says(on_standins("fetch", "--to", app, FAKE_CUDA_VERSION=12040), "for CUDA 12 are ready")


def test_fetch_says_why_no_download_would_help_and_asks_the_server_nothing(work: Path) -> None:
    with serving(work) as index:
        app = application(work, index, "", "--links", "cublas", "--toolkit", "13.0")
        says(on_standins("doctor", "--dir", app, code=1), "GPU: not available", "can be fetched")
        for machine, words in [
            ({"FAKE_CUDA_VERSION": 12040}, "580"),
            ({"FAKE_CAPABILITY": 61}, "too old"),
            ({"FAKE_INIT": 100}, "card"),
            ({"FAKE_INIT": "crash"}, "crashed"),
        ]:
            says(
                on_standins("fetch", "--to", app, code=1, **machine),
                "Nothing was downloaded",
                words,
            )
        if not h.has_driver():
            (event,) = events_in(launch(COMMAND, "fetch", "--to", app, "--json", code=1))
            assert (event["reason"], event["status"]) == ("machine", "GPU_ERROR_NO_DRIVER")
        says(
            launch(COMMAND, "fetch", "--to", app, "--cuda", 12, code=2),
            "links libraries of CUDA 13",
        )
        says(fetch(app, "--index", "file:///wheels", code=2), "--index takes an address")
        says(fetch(app, "--features", "blas", code=2), '"blas" is not a feature')
        says(fetch(work / "empty", "--index", index.url, code=2), "give --features")
        assert files_in(app) == {"cuda/gpuship-program-app.json"} and index.requests == []


def test_fetch_takes_only_what_the_catalog_names_and_tells_its_progress_as_JSON(work: Path) -> None:
    def prepare(index: Index) -> None:
        others = {"../../escaped.txt": b"x", "/absolute.txt": b"x", "nvidia/x/bin/setup.exe": b"x"}
        files = [file for file in (FAKES / "more13").iterdir() if "npp" in file.name]
        index.publish("nvidia-npp", "13.0.1.2", files, **others)
        index.publish_standins("nvidia-cuda-nvrtc", "13.2.0", "more13", "nvrtc")

    with serving(work, prepare) as index:
        program = ["--links", "npp", "--parts", "npps", "--toolkit", "13.0"]
        app = application(work, index, "nvrtc", *program)
        plan, *steps, done = events_in(fetch(app, "--json"))
        total = sum(index.pins[name]["size"] for name in ("nvidia-npp", "nvidia-cuda-nvrtc"))
        assert (plan["event"], plan["cuda"], plan["download_bytes"]) == ("plan", 13, total)
        amounts = [step["done"] for step in steps if step["step"] == "download"]
        assert amounts == sorted(amounts) and amounts[-1] == total
        assert steps[-1]["step"] == "unpack" and (done["event"], done["ok"]) == ("done", True)
        libraries = {
            name for name in files_in(app / "cuda/13") if "npp" in name and "json" not in name
        }
        assert libraries == {vendor_file("nppc", 13), vendor_file("npps", 13)}
        assert len(files_in(work) - {f"index/{name}" for name in files_in(index.folder)}) == 9
        says(on_standins("doctor", "--dir", app), "npp: ready", "nvrtc: ready")


def test_fetch_downloads_only_what_is_missing_or_damaged_or_pinned_anew(work: Path) -> None:
    def prepare(index: Index) -> None:
        index.publish_standins("nvidia-cudnn-cu13", "9.19.0.56", "13", "cudnn")

    with serving(work, prepare) as index:
        app = application(work, index, "gemm,conv")
        fetch(app, "--features", "gemm")
        index.downloads()
        fetch(app, "--features", "conv")
        assert index.downloads() == ["nvidia_cudnn_cu13"]
        whole = shipped_files(app)
        cublas = app / "cuda/13" / vendor_file("cublas", 13)
        cublas.write_bytes(cublas.read_bytes().replace(b"cublasCreate", b"cublasCREATE"))
        fetch(app)
        assert index.downloads() == ["nvidia_cublas"] and shipped_files(app) == whole

        # cuDNN's set has cuBLASLt too, so it must follow.
        index.publish_standins("nvidia-cublas", "13.9.0.1", "other", "cublas")
        application(work, index, "gemm,conv")
        says(on_standins("doctor", "--dir", app), "conv: GPU_ERROR_NOT_SHIPPED", "can be fetched")
        fetch(app, "--features", "gemm")
        assert index.downloads() == ["nvidia_cublas"]
        says(on_standins("doctor", "--dir", app), "conv: ready", "13.0.2")
        launch(COMMAND, "verify", app)

        # A new version that lists cuDNN no more is not held to it.
        (app / "cuda/13" / vendor_file("cudnn", 9)).unlink()
        says(on_standins("doctor", "--dir", app, code=1), "is missing", 'Run "gpuship fetch"')
        says(on_standins("doctor", "--dir", application(work, index)), "GPU: available")


def test_programs_in_one_folder_get_the_newest_pin_and_a_family_of_one_release(work: Path) -> None:
    with serving(work) as index:
        app = application(work, index)
        index.publish_standins("nvidia-cublas", "13.9.0.1", "other", "cublas")
        other = ["bundle", "--to", app, "--program", "other", "--features"]
        launch(COMMAND, *other, "gemm", "--on-demand", "--pins", index.pins_file())
        fetch(app)
        says(on_standins("doctor", "--dir", app), "gemm: ready", "13.0.2")
        launch(COMMAND, "fetch", "--remove", "--to", app)

        launch(COMMAND, *other, "conv", "--from", FAKES / "13")
        application(work, index)
        before = shipped_files(app)
        says(fetch(app, code=1), '"conv", with another')
        assert shipped_files(app) == before


def test_a_pins_file_may_have_a_byte_order_mark_and_must_have_sizes(work: Path) -> None:
    with serving(work) as index:
        pins = index.pins_file()
        command = [
            COMMAND,
            "bundle",
            "--to",
            work / "app",
            "--program",
            "app",
            "--features",
            "gemm",
        ]
        text = json.dumps(json.loads(pins.read_text()), indent=1).replace("\n", "\r\n")
        pins.write_text(text, encoding="utf-8-sig")
        launch(*command, "--on-demand", "--pins", pins)
        pins.write_text(text.replace('"size"', '"bytes"'))
        says(launch(*command, "--on-demand", "--pins", pins, code=2), "needs a version, a size")
        pins.write_text(text.replace("-cu12", "-cu11"))
        says(
            launch(*command, "--on-demand", "--pins", pins),
            "for CUDA 12, so that generation is left out",
        )
        pins.write_text(text, encoding="utf-16")
        says(launch(*command, "--on-demand", "--pins", pins, code=2), "is not JSON in UTF-8")
        mirror = index.url.replace("//", "//name:secret@")
        says(launch(*command, "--on-demand", "--mirror", mirror, code=2), "no password")


def without_overriding_modes() -> list[str]:
    """The start of a command that a read-only folder stops, even for root."""
    if os.geteuid() != 0:
        return []
    start = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if not shutil.which("setpriv") or subprocess.run([*start, "true"], check=False).returncode != 0:
        h.skip("root cannot give up writing everywhere here")
    return start


def test_a_read_only_application_gets_a_folder_of_its_own_among_the_users_data(work: Path) -> None:
    start = without_overriding_modes()
    data = work / "data"
    if h.WINDOWS:
        h.need_release_check()
        # Wine's server makes the files, so it must be one that was started in the same way.
        start += [h.EMULATOR[0], work / "wine"]
        run(*start, "--start")
        (data,) = work.glob("wine/drive_c/users/*/AppData/Local")

    def as_user(*arguments: object, code: int = 0) -> str:
        return run(*start, STANDIN, *arguments, code=code, env={**DRIVER, "XDG_DATA_HOME": data})

    with serving(work) as index:
        app = application(work, index)
        other = shutil.copytree(app, work / "elsewhere" / app.name)
        (work / "link").symlink_to(app)
        (app / "cuda").chmod(0o555)
        try:
            as_user("fetch", "--to", app)
            (cublas,) = data.glob(f"gpuship/*/cuda/13/{vendor_file('cublas', 13)}")
            assert files_in(app) == {"cuda/gpuship-program-app.json"}
            says(
                as_user("doctor", "--dir", f"{app}/." if h.WINDOWS else work / "link"),
                "gemm: ready",
            )
            says(as_user("doctor", "--dir", other), "can be fetched")
            says(as_user("fetch", "--to", app), "installed already")
            os.truncate(cublas, 5000)
            says(as_user("doctor", "--dir", app, code=1), "is cut short")
            says(as_user("verify", app, code=1), "cut:")
            as_user("fetch", "--to", app)
            if os.geteuid() == 0 and not h.WINDOWS:
                os.chown(cublas.parents[2], 65534, -1)
                says(as_user("doctor", "--dir", app), "can be fetched")
                os.chown(cublas.parents[2], 0, -1)
            as_user("fetch", "--remove", "--to", app)
            assert not (data / "gpuship").exists()

            # An administrator has fetched cuDNN, and the user adds cuBLAS. Both have cuBLASLt.
            index.publish_standins("nvidia-cudnn-cu13", "9.19.0.56", "13", "cudnn")
            for variant, version in [("13", "13.1.0"), ("other", "13.0.2")]:
                (app / "cuda").chmod(0o755)
                index.publish_standins("nvidia-cublas", f"{version}.1", variant, "cublas")
                application(work, index, "", "--features", "gemm,conv")
                if variant == "13":
                    fetch(app, "--features", "conv")
                (app / "cuda").chmod(0o555)
                as_user("fetch", "--to", app)
                says(
                    as_user("doctor", "--dir", app),
                    "gemm: ready",
                    "conv: ready",
                    f"cuBLAS {version}",
                )
        finally:
            (app / "cuda").chmod(0o755)
            if h.WINDOWS:
                run(*start, "--stop")


def test_fetch_takes_NVIDIAs_real_wheels_by_the_catalogs_pins(work: Path) -> None:
    h.need_release_check()
    catalog = json.loads((h.SOURCE / "shim/catalog.json").read_text(encoding="utf-8"))
    tags = [f"--platform={tag}" for tag in catalog["platforms"][OS]["wheel_tags"]]
    names = [name for name, pin in catalog["wheels"][OS].items() if "size" in pin]
    features = ",".join(feature["name"] for feature in catalog["features"])
    with serving(work) as index:
        for wheel in index.folder.glob("*.whl"):
            wheel.unlink()
        pins = [f"{name}=={catalog['wheels'][OS][name]['version']}" for name in names]
        pip = ["python3", "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        run(*pip, *tags, "--dest", index.folder, *pins)
        for wheel in index.folder.glob("*.whl"):
            index.add(wheel)
        for cuda in (12, 13):
            app = work / str(cuda)
            options = ["--features", features, "--cuda", cuda, "--index", index.url, "--json"]
            plan = events_in(launch(COMMAND, "fetch", "--to", app, *options))[0]
            size = sum((app / name).stat().st_size for name in files_in(app))
            print(
                f"CUDA {cuda}: {plan['download_bytes'] // 10**6} MB to download, {size // 10**6} MB"
            )
            assert size <= plan["disk_bytes"] - plan["download_bytes"]
            launch(COMMAND, "verify", app)
            report = json.loads(on_standins("doctor", "--json", "--dir", app))
            assert all(feature["status"] == "GPU_OK" for feature in report["features"].values())
            assert len(list(app.glob("cuda/*/LICENSE-*"))) == len(catalog["features"])
            shutil.rmtree(app)
