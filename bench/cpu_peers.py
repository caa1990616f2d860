"""cpu_peers.py [GROUP...]: the CPU back end on one core, beside SciPy and NumPy's OpenBLAS.

The two sides take turns on the same random data, and each time is a median of the processor time,
so other programs disturb it little. Exits with 1 if a target is missed. It needs no GPU.

Groups: fft, filter, gemm, formulas, chain; by default all.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"

try:
    import numpy as np
    from scipy import fft, signal
except ImportError:
    print("SKIPPED: no SciPy")
    sys.exit(77)

sys.path.append(str(Path(__file__).parents[1] / "tests" / "gpu"))
import calls
from chain_steps import BANDS, FRAME, HOP, RATIOS, Planner, Step
from gpuship import raw

context = calls.Context(".", policy=raw.GPU_POLICY_CPU_ONLY, cpu_threads=1)
generator = np.random.default_rng()


def noise(shape: int | tuple[int, int], kind: str) -> Any:
    values = generator.standard_normal(shape)
    return (values + 1j * generator.standard_normal(shape) if "complex" in kind else values).astype(
        kind
    )


def race(
    work: str,
    ours: Callable[[], Any],
    found: Any,
    theirs: Callable[[], Any],
    peer: str,
    limit: float | None,
) -> bool:
    expected = theirs()
    assert ours() == 0
    # Rounding decides between the angles pi and -pi, so they are compared on the circle.
    errors = 2 * np.sin((found - expected) / 2) if "angle(" in work else found - expected
    assert np.linalg.norm(errors) < 1e-5 * np.linalg.norm(expected)
    times: tuple[list[float], list[float]] = [], []
    while len(times[0]) < 5 or sum(times[0]) + sum(times[1]) < 0.25:
        for side, call in zip(times, (ours, theirs), strict=True):
            start = time.process_time()
            call()
            side.append(time.process_time() - start)
    own, other = (1000 * statistics.median(side) for side in times)
    met = limit is None or own <= limit * other
    verdict = "" if limit is None else f"; at most {limit}: {'met' if met else 'MISSED'}"
    print(f"{work:44} {own:9.3f} ms  {own / other:.2f}x of {other:.3f} ({peer}){verdict}")
    return met


def transform(length: int, kind: str, batch: int) -> bool:
    values = noise((batch, length), kind)
    is_real = "float" in kind
    theirs = partial(fft.rfft if is_real else fft.fft, values)
    found = np.empty_like(theirs())
    precision = calls.TYPES[values.real.dtype.name]
    desc = raw.gpu_fft_desc(
        kind=int(is_real), precision=precision, lengths=(length, 0, 0), max_batch=batch
    )
    ours = context.prepare("fft_execute", context.plan("fft", desc), -1, batch, values, found)
    return race(f"FFT, {batch} of {length}, {kind}", ours, found, theirs, "SciPy", 1.5)


def fir(count: int) -> bool:
    samples, taps = noise(1 << 22, "float32"), noise(count, "float32")
    found = np.empty(samples.size + count - 1, "float32")
    plan = context.plan("filter", raw.gpu_filter_desc(), taps, count)
    ours = context.prepare(
        "filter_execute", plan, 0, samples, samples.size, found, found.size, None
    )
    theirs = partial(signal.oaconvolve, samples, taps)
    return race(f"FIR, {count} taps on 2^22 floats", ours, found, theirs, "oaconvolve", 1.5)


def product(kind: str, limit: float | None) -> bool:
    a, b = noise((1024, 1024), kind), noise((1024, 1024), kind)
    found = np.empty_like(a)
    plan = context.plan("gemm", raw.gpu_gemm_desc(type=calls.TYPES[kind], m=1024, n=1024, k=1024))
    ours = context.prepare("gemm_execute", plan, 1, None, a, b, None, found)
    theirs = partial(np.matmul, a, b, out=np.empty_like(a))
    return race(f"GEMM of order 1024, {kind}", ours, found, theirs, "OpenBLAS", limit)


def described(name: str, array: Any) -> Any:
    kind = calls.FORMULA_TYPES[array.dtype.name]
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return raw.gpu_operand(name=name.encode(), type=kind, shape=array.shape, strides=strides)


def with_operands(arrays: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """The fields of a descriptor, and the buffers of a call."""
    count = len(arrays)
    operands = (raw.gpu_operand * count)(*(described(*item) for item in arrays.items()))
    each = (raw.gpu_buffer(one.ctypes.data, one.nbytes) for one in arrays.values())
    buffers = (raw.gpu_buffer * count)(*each)
    return {"operands": operands, "operand_count": count}, buffers


def formula(text: str, **arrays: Any) -> bool:
    """NumPy runs the same text, whose last statement assigns to y."""
    code = compile(text, "formula", "exec")

    def theirs() -> Any:
        scope = dict(arrays)
        exec(code, vars(np), scope)
        return scope["y"]

    found = np.empty_like(theirs(), order="C")
    fields, buffers = with_operands(arrays | {"y": found})
    plan = context.plan("map", raw.gpu_map_desc(formula=text.encode(), **fields))
    ours = context.prepare("map_execute", plan, len(found), buffers, len(buffers))
    return race(f"{text}, {found.dtype}", ours, found, theirs, "NumPy", 1)


def fold(kind: str, axis: int, x: Any) -> bool:
    def theirs() -> Any:
        return getattr(np, kind)(np.abs(x * 0.5), axis)

    found = np.empty_like(theirs())
    fields, buffers = with_operands({"x": x})
    kinds = calls.REDUCTIONS
    desc = raw.gpu_reduce_desc(formula=b"abs(x * 0.5)", kind=kinds[kind], axes=1 << axis, **fields)
    results = (found, None, 0) if kind == "sum" else (None, 0, found)
    plan = context.plan("reduce", desc)
    ours = context.prepare("reduce_execute", plan, len(x), buffers, 1, *results)
    return race(f"{kind}(abs(x * 0.5), {axis})", ours, found, theirs, "NumPy", 1)


def formulas(points: int) -> list[bool]:
    print(f"Formulas on {points} elements")
    shape = (points // 1024, 1024)
    a, b, c = (noise(shape, "float32") for _ in range(3))
    u, v = (noise(shape, "complex64") for _ in range(2))
    return [
        formula("p = u * conj(v); y = p / (abs(p) + 1e-12)", u=u, v=v),
        formula("y = angle(u * conj(v))", u=u, v=v),
        formula("y = 20 * log10(abs(u) + 1e-12)", u=u),
        formula("y = u * exp(1j * a)", u=u, a=a),
        formula("y = a * b + c * 0.5", a=a, b=b, c=c),
        formula("y = a * b + c * 0.5", a=a.astype("float64"), b=b, c=c),
        formula("y = where(a > b, a * 2, c)", a=a, b=b, c=c),
        formula("y = 0.5 * tanh(3 * a)", a=a),
        formula("y = exp(-a * a) * sin(b)", a=a, b=b),
        formula("y = 10 ** (a / 20) * w", a=a, w=b[0]),
        formula("y = float32(s) * 0.5 + 1", s=(1000 * a).astype("int16")),
        *(fold(kind, axis, u) for kind in ("sum", "argmax") for axis in (0, 1)),
    ]


def chain_step(step: Step, samples: Any, theirs: Callable[[], Any], peer: str) -> bool:
    """The last axis is time, but for the rows of a channelizer or an inverse STFT."""
    found = np.empty_like(theirs(), order="C")
    count = samples.shape[0 if step.family == "istft" else -1]
    capacity = found.shape[0 if step.family == "channelizer" else -1]
    mode = [0] if step.family == "filter" else []
    arguments = step.plan, *mode, samples, count, found, capacity, None
    ours = context.prepare(step.family + "_execute", *arguments)
    return race(step.name, ours, found, theirs, peer, 1)


def polyphase_bands(taps: Any, samples: Any) -> Any:
    """SciPy has no channelizer. This is one made of its parts, for a whole number of rows."""
    branches = np.pad(samples, (BANDS - 1, 1)).reshape(-1, BANDS)[:, ::-1]
    sums = signal.oaconvolve(branches, taps.reshape(-1, BANDS), axes=0)
    return fft.ifft(sums, norm="forward", overwrite_x=True)


def chain(points: int) -> list[bool]:
    print(f"The steps of a chain on {points} samples")
    planner, met = Planner(context), []
    samples, radio = noise(points, "float32"), noise(points, "complex64")
    for ratio in RATIOS:
        step = planner.resampler(*ratio)
        theirs = partial(signal.upfirdn, step.coefficients, samples, *ratio)
        met.append(chain_step(step, samples, theirs, "upfirdn"))

    # SciPy gets its oscillator for nothing.
    oscillator = np.exp(2j * np.pi * 0.1234 * np.arange(points)).astype("complex64")

    def tuned(taps: Any) -> Any:
        return signal.upfirdn(taps, radio * oscillator, 1, 8)

    for family in ("filter", "resample"):
        step = planner.tuner(family, 0.1234)
        met.append(chain_step(step, radio, partial(tuned, step.coefficients), "upfirdn"))
    step = planner.channelizer()
    theirs = partial(polyphase_bands, step.coefficients, radio)
    met.append(chain_step(step, radio, theirs, "oaconvolve and ifft"))
    for channels in (1, 64):
        step, lines = planner.iir(channels), samples.reshape(channels, -1)
        theirs = partial(signal.sosfilt, step.coefficients, lines)
        met.append(chain_step(step, lines, theirs, "sosfilt"))
    step = planner.istft(scaling=1)
    rows = noise((points // HOP + 1, FRAME // 2 + 1), "complex64")
    inverse = partial(signal.istft, rows.T, window=step.coefficients, noverlap=FRAME - HOP)
    return [*met, chain_step(step, rows, lambda: inverse()[1], "istft")]


groups: dict[str, Callable[[], list[bool]]] = {
    "fft": lambda: [
        transform(length, kind, batch)
        for length in (4096, 48000, 10007)
        for kind in ("complex64", "float32", "complex128")
        for batch in (1, 16)
    ],
    "filter": lambda: [fir(count) for count in (255, 4095, 112_561)],
    "gemm": lambda: [product("float32", 2), product("float64", None), product("complex64", None)],
    "formulas": lambda: formulas(1 << 26),
    "chain": lambda: chain(1 << 22),
}
if unknown := set(sys.argv[1:]) - set(groups):
    sys.exit(f"There is no group {min(unknown)}. The groups are {', '.join(groups)}.")
results = [met for name in sys.argv[1:] or groups for met in groups[name]()]
sys.exit(0 if all(results) else 1)
