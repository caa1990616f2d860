"""with_pytorch.py LIBRARY FOLDER: gpuship in a process where PyTorch has loaded its own libraries.

The folder's cuDNN should be another release than PyTorch's, which makes the conflict real.
"""

import ctypes
import json
import sys

try:
    import torch
except ImportError:
    print("SKIPPED: no PyTorch")
    sys.exit(77)


class Options(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("flags", ctypes.c_uint32),
        ("folder", ctypes.c_char_p),
        ("rest", ctypes.c_uint64 * 3),
    ]


def host_work():
    torch.manual_seed(1)
    x = torch.randn(2, 8, 64, 64, device="cuda")
    y = torch.nn.functional.conv2d(x, torch.randn(8, 8, 3, 3, device="cuda"))
    return torch.fft.fft(y @ y).cpu()


def ask(function):
    text = ctypes.c_char_p()
    function(1, ctypes.byref(text))
    return json.loads(text.value)


before = host_work()
gpuship = ctypes.CDLL(sys.argv[1])
options = Options(ctypes.sizeof(Options), 0, sys.argv[2].encode())
assert gpuship.gpu_configure(ctypes.byref(options)) == 0
selftest = ask(gpuship.gpu_selftest)
assert selftest["passed"], selftest
report = ask(gpuship.gpu_report)
for chosen in report["sets"]:
    print(chosen["library"], chosen["version"], "from", chosen["files"][-1]["path"])
    assert all(file["adopted"] for file in chosen["files"]), chosen
assert torch.equal(before, host_work())
