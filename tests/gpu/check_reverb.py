"""check_reverb.py IN.wav IR.wav OUT.wav: compares the example's output with SciPy's in double."""

import struct
import sys
from pathlib import Path

import numpy as np
from scipy import signal


def read(path):
    """SciPy's own reader refuses the hall response, which is marked as Ambisonic."""
    data = Path(path).read_bytes()
    chunks, at = {}, 12
    while at + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    tag, channels, _, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
    if tag == 3:
        return np.frombuffer(chunks[b"data"], "<f4").reshape(-1, channels).astype(np.float64)
    samples = np.frombuffer(chunks[b"data"], np.uint8).reshape(-1, bits // 8)
    widened = np.pad(samples, ((0, 0), (4 - bits // 8, 0)))
    return widened.view("<i4").reshape(-1, channels) / 2.0**31


dry, response, wet = map(read, sys.argv[1:4])
expected = signal.fftconvolve(dry, response, axes=0)
assert wet.shape == expected.shape, (wet.shape, expected.shape)
error = np.linalg.norm(wet - expected) / np.linalg.norm(expected)
print(f"reverb: {wet.shape[0]} frames, relative error {error:.2g}")
assert error <= 1e-6
