"""python_peers.py LIBRARY FOLDER: the built-in filter and spectrum beside CuPy and PyTorch.

All work on the same 2^26 samples in device memory, and each time is a median. Exits with 1 if a
target is missed.
"""

import statistics
import sys
import time
from collections.abc import Callable
from ctypes import c_void_p
from functools import partial
from pathlib import Path
from typing import Any

try:
    import cupy
    import torch
    from cupyx.scipy import signal
except ImportError:
    print("SKIPPED: no CuPy or no PyTorch")
    sys.exit(77)

sys.path.append(str(Path(__file__).parents[1] / "tests" / "gpu"))
import binding

SAMPLES = 1 << 26
ON_DEVICE = {"backend": binding.BUILTIN, "input_memory": 1, "output_memory": 1}
context = binding.Context(*sys.argv[1:3])


def milliseconds(work: Callable[[], Any]) -> float:
    times = []
    for _ in range(23):
        start = time.perf_counter()
        work()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def buffer(array: Any) -> tuple[c_void_p, int]:
    return c_void_p(array.__cuda_array_interface__["data"][0]), array.nbytes


def report(work: str, ours: float, peer: str, theirs: float, factor: int) -> bool:
    met = ours * factor <= theirs
    print(
        f"{work:40} {ours:.3f} ms  {ours / theirs:.3f}x of {theirs:.3f} ({peer}); "
        f"at most 1/{factor}: {'met' if met else 'MISSED'}"
    )
    return met


def fir(count: int, peers: list[Any], factor: int) -> bool:
    samples, taps = (cupy.random.random(size, "float32") - 0.5 for size in (SAMPLES, count))
    found = cupy.empty(SAMPLES + count - 1, "float32")
    plan = context.plan("filter", binding.FilterDesc(**ON_DEVICE), taps.get(), count)
    arguments = *buffer(samples), SAMPLES, *buffer(found), found.size, None
    ours = milliseconds(partial(context.call, "filter_execute", plan, 0, *arguments))
    expected = signal.oaconvolve(samples, taps)
    assert cupy.linalg.norm(found - expected) < 1e-5 * cupy.linalg.norm(expected)
    theirs, name = min((milliseconds(partial(f, samples, taps)), f.__name__) for f in peers)
    return report(f"FIR, {count} taps", ours, f"CuPy's {name}", theirs, factor)


def spectrogram() -> bool:
    samples = torch.randint(-32768, 32768, (SAMPLES,), dtype=torch.int16, device="cuda")
    window = torch.hann_window(4096, device="cuda") / 32768

    def in_torch() -> Any:
        bins = torch.fft.rfft(samples.unfold(0, 4096, 1024) * window)
        return bins.abs().log10_().mul_(20)

    expected = in_torch()
    found = torch.empty_like(expected)
    torch.cuda.synchronize()
    desc = binding.SpectrumDesc(sample_type=7, output=1, frame_length=4096, hop=1024, **ON_DEVICE)
    plan = context.plan("spectrum", desc, None, 0)
    arguments = *buffer(samples), SAMPLES, *buffer(found), len(found), None
    ours = milliseconds(partial(context.call, "spectrum_execute", plan, *arguments))
    assert (found - expected.clamp(min=-300)).abs().mean() < 1e-3
    return report("int16 spectrogram in dB, frame 4096", ours, "PyTorch", milliseconds(in_torch), 5)


both = [signal.oaconvolve, signal.fftconvolve]
results = [fir(255, both[:1], 8), fir(4095, both, 4), fir(112_561, both, 2), spectrogram()]
sys.exit(0 if all(results) else 1)
