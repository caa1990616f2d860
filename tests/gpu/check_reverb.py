"""check_reverb.py IN.wav IR.wav OUT.wav: compares the example's output with SciPy's in double."""

import sys
import warnings

import numpy as np
from scipy import signal
from scipy.io import wavfile


def read(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)
        data = wavfile.read(path)[1]
    scale = -float(np.iinfo(data.dtype).min) if data.dtype.kind == "i" else 1.0
    return data.reshape(len(data), -1).astype(np.float64) / scale


dry, response, wet = map(read, sys.argv[1:4])
expected = signal.fftconvolve(dry, response, axes=0)
assert wet.shape == expected.shape, (wet.shape, expected.shape)
error = np.linalg.norm(wet - expected) / np.linalg.norm(expected)
print(f"reverb: {wet.shape[0]} frames, relative error {error:.2g}")
assert error <= 1e-6
