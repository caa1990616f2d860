"""Installers that download NVIDIA's libraries, under Wine and from a loopback server."""

import os
import re
from pathlib import Path

import harness as h
import installing
from fetching import DRIVER, STANDIN, generations_in
from harness import FAKES, configure, launch, make, says
from index_server import Handler, serving
from installing import menus, msiexec, setup, table, uninstall


def test_ON_DEMAND_installers_are_at_most_10_MB_and_install_with_no_card(work: Path) -> None:
    h.need("makensis", "wixl", "msiinfo")
    if h.has_driver():
        h.skip("this machine has a driver")
    with serving(work) as index:
        configure(
            h.EXAMPLES / "application",
            work / "build",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DTUNER_NAME=Small",
            f"-DTUNER_BUNDLE=FEATURES;gemm;conv;FROM;{FAKES}/13",
            f"-DTUNER_INSTALLER=ON_DEMAND;MIRROR;{index.url};FORMATS;nsis;msi;inno",
        )
        assert (
            "warning"
            not in make(work / "build", "--target", "tuner_installer")
            .split("Making the")[1]
            .lower()
        )
        (msi,) = (work / "build").glob("Small-*.msi")
        installer = msi.with_suffix("")
        for file in (msi, Path(f"{installer}-setup.exe")):
            print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")
            assert file.stat().st_size <= 10_000_000
        says(
            Path(f"{installer}-files.iss").read_text(encoding="utf-8"),
            'Name: "gpuship_conv"; Description: "Download cuDNN (up to 1246 MB)"',
            'Parameters: "fetch --features conv"; Tasks: gpuship_conv',
            'Parameters: "fetch --remove"',
        )
        actions = {row["Action"]: int(row["Type"]) for row in table(installer, "CustomAction")}
        # An installed program whose exit code is ignored: not awaited, or deferred as the system
        assert (actions["GpushipOffer"], actions["GpushipFetch"]) == (18 + 192, 18 + 64 + 3072)

        steps = sorted(
            table(installer, "InstallExecuteSequence"), key=lambda row: int(row["Sequence"])
        )
        order = " ".join(row["Action"] for row in steps)
        says(order, "InstallInitialize RemoveExistingProducts", "GpushipRemoveUsers RemoveFiles")
        says(order, "GpushipFetch InstallFinalize GpushipOffer")
        properties = {row["Property"]: row["Value"] for row in table(installer, "Property")}
        assert "DOWNLOAD" in properties["SecureCustomProperties"].split(";")

        before = menus()
        folder = work / "installed"
        setup(installer, folder)
        says(launch(folder / "tuner.exe"), "The GPU is off: This computer has no NVIDIA")
        says(launch(folder / "gpuship.exe", "verify", folder), "not fetched yet: conv", "is whole")
        assert "Download GPU libraries.lnk" in {path.name for path in menus()}
        assert generations_in(folder) == [] and index.requests == []
        uninstall(folder)
        assert menus() == before


def test_ON_DEMAND_installers_download_and_keep_it_on_upgrade_and_remove_it(work: Path) -> None:
    """Their command is the test build, so that it meets the stand-in driver."""
    os.environ["FAKE_DRIVER"] = installing.windows_path(DRIVER["FAKE_DRIVER"])
    with serving(work) as index:
        target = f"""set(GPUSHIP_PACKAGE_PINS "{index.pins_file()}")
add_executable(app empty.c)
gpuship_bundle(app FEATURES gemm ON_DEMAND MIRROR {index.url})"""
        installing.configure_small(work, "NAME Fetching FORMATS nsis msi", target)
        (settings,) = (work / "build").glob("app_installer-*.cmake")
        text = re.sub(
            r"(command_file \[==\[).*(\]==\])", rf"\g<1>{STANDIN}\2", settings.read_text()
        )
        settings.write_text(text)
        installing.make_small(work)
        installer = work / "build" / "Fetching-1.0"
        folder = work / "installed"
        place = f'INSTALLDIR="{installing.windows_path(folder)}"'

        # What an earlier version shipped does not outlive it.
        launch(STANDIN, "bundle", "--from", FAKES / "12", "--features", "conv", "--to", folder)
        setup(installer, folder, "/WITHOUT=gemm")
        assert generations_in(folder) == [] and index.requests == []
        index.serve_wheel = lambda handler, _wheel: handler.answer(503)
        setup(installer, folder)
        assert generations_in(folder) == [] and index.downloads() == ["nvidia_cublas"]
        index.serve_wheel = Handler.send_wheel
        for downloads in (["nvidia_cublas"], []):
            setup(installer, folder)
            assert index.downloads() == downloads
            says(launch(folder / "gpuship.exe", "doctor"), "gemm: ready")
        uninstall(folder)

        msiexec("/i", installer, f"{place} DOWNLOAD=0")
        assert index.requests == []
        msiexec("/x", installer)
        index.serve_wheel = lambda handler, _wheel: handler.answer(503)
        msiexec("/i", installer, place)
        assert (folder / "app.exe").exists() and index.downloads() == ["nvidia_cublas"]
        msiexec("/x", installer)
        index.serve_wheel = Handler.send_wheel
        msiexec("/i", installer, place)
        says(launch(folder / "gpuship.exe", "doctor"), "gemm: ready")
        msiexec("/x", installer)
        assert not folder.exists() or h.files_in(folder) == set()
