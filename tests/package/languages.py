"""The examples in other languages: with the library that ships, and then on the stand-ins."""

import importlib.util
import shutil
import sys
from pathlib import Path

import harness as h
from harness import run, says


def check_tuner(work: Path, *command: object) -> str:
    shutil.copy(h.SDK / "lib" / h.LIBRARY, work)
    (work / "libgpuship.so").symlink_to(h.LIBRARY)
    says(
        run(*command), "The pitch is 440 Hz" if h.has_driver() else "The GPU is off: This computer"
    )
    output = run(*command, env=h.use_standins(work))
    says(output, "The pitch is 440 Hz")
    return output


def test_the_csharp_example_runs(work: Path) -> None:
    h.need("mcs", "mono")
    run("mcs", "-warnaserror", h.EXAMPLES / "csharp" / "Tuner.cs", f"-out:{work}/Tuner.exe")
    check_tuner(work, "mono", work / "Tuner.exe")


def test_the_python_example_runs(work: Path) -> None:
    if importlib.util.find_spec("numpy") is None:
        h.skip("this Python has no NumPy; set GPUSHIP_TEST_PYTHON")
    output = check_tuner(work, sys.executable, h.EXAMPLES / "python" / "tuner.py", work / h.LIBRARY)
    assert float(output.split()[-1]) < 1e-6
