#!/usr/bin/env python3
"""tuner.py LIBRARY: finds the pitch of a tone, through ctypes and NumPy.

LIBRARY is the path of gpuship.dll or libgpuship.so, with any bundle beside it.
"""

import ctypes
import sys
import weakref
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FFT_R2C = 1
FFT_FORWARD = -1
RATE = 8000


class FftDesc(ctypes.Structure):
    """gpu_fft_desc. It may end early: gpuship takes the fields that are left out as zero."""

    _fields_ = (
        ("struct_size", c_uint32),
        ("flags", c_uint32),
        ("kind", c_int32),
        ("precision", c_int32),
        ("scaling", c_int32),
        ("backend", c_int32),
        ("input_memory", c_int32),
        ("output_memory", c_int32),
        ("lengths", c_int64 * 3),
        ("max_batch", c_int64),
    )


def load(path: Path) -> ctypes.CDLL:
    gpu = ctypes.CDLL(str(path.resolve()))
    buffer = (c_void_p, c_uint64)
    gpu.gpu_last_error_message.restype = c_char_p
    gpu.gpu_fft_create.argtypes = (c_void_p, POINTER(FftDesc), POINTER(c_void_p))
    gpu.gpu_fft_execute.argtypes = (c_void_p, c_int32, c_int64, *buffer, *buffer)
    return gpu


class RealFft:
    """numpy.fft.rfft of one length."""

    def __init__(self, gpu: ctypes.CDLL, length: int) -> None:
        self.gpu = gpu
        self.length = length
        self.plan = c_void_p()
        context = c_void_p()
        desc = FftDesc(struct_size=ctypes.sizeof(FftDesc), kind=FFT_R2C, lengths=(length, 0, 0))
        self.check(gpu.gpu_context_create(None, byref(context)))
        # Handles may be destroyed in any order and on any thread.
        weakref.finalize(self, gpu.gpu_context_destroy, context)
        self.check(gpu.gpu_fft_create(context, byref(desc), byref(self.plan)))
        weakref.finalize(self, gpu.gpu_fft_destroy, self.plan)

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.gpu.gpu_last_error_message().decode())

    def __call__(self, samples: NDArray[np.float32]) -> NDArray[np.complex64]:
        samples = np.ascontiguousarray(samples, np.float32)
        bins = np.empty(self.length // 2 + 1, np.complex64)
        buffers = (samples.ctypes.data, samples.nbytes, bins.ctypes.data, bins.nbytes)
        self.check(self.gpu.gpu_fft_execute(self.plan, FFT_FORWARD, 1, *buffers))
        return bins


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    gpu = load(Path(sys.argv[1]))
    if not gpu.gpu_available():
        print("The GPU is off:", gpu.gpu_last_error_message().decode())
        return 0
    tone = np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE).astype(np.float32)
    bins = RealFft(gpu, RATE)(tone)
    expected = np.fft.rfft(tone.astype(np.float64))
    print(f"The pitch is {np.argmax(np.abs(bins))} Hz")
    print(f"NumPy differs by {np.linalg.norm(bins - expected) / np.linalg.norm(expected):.0e}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
