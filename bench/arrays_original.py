"""Times a + b through GpuElemwise in each libgpuarray.so.3 that is named, such as 0.7.6's.

python bench/arrays_original.py [--device 0:0] [--side 4096] LIBRARY...
"""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p

import numpy as np

from gpuarray._capi import abi


def addition(path: str, device: str, side: int, transposed: bool) -> Callable[[], float]:
    """A function that times one addition on an OpenCL device."""
    library = ctypes.CDLL(path)
    library.GpuElemwise_new.restype = c_void_p

    def call(name: str, *args: object) -> None:
        if code := getattr(library, name)(*args):
            raise SystemExit(f"{path}: {name} gave the error {code}")

    options, context = c_void_p(), c_void_p()
    call("gpucontext_props_new", byref(options))
    call("gpucontext_props_opencl_dev", options, *map(int, device.split(":")))
    call("gpucontext_init", byref(context), b"opencl", options)
    arrays = [abi.GpuArray() for _ in "abc"]
    hosts = np.random.default_rng(0).random((3, side, side), "float32")
    for array, host, order in zip(arrays, hosts, (0, int(transposed), 0), strict=True):
        call(
            "GpuArray_empty",
            byref(array),
            context,
            abi.GA_FLOAT,
            2,
            (c_size_t * 2)(side, side),
            order,
        )
        call("GpuArray_write", byref(array), c_void_p(host.ctypes.data), c_size_t(host.nbytes))
    variables = (abi.gpuelemwise_arg * 3)(
        (b"a", abi.GA_FLOAT, abi.GE_READ),
        (b"b", abi.GA_FLOAT, abi.GE_READ),
        (b"c", abi.GA_FLOAT, abi.GE_WRITE),
    )
    add = c_void_p(library.GpuElemwise_new(context, b"", b"c = a + b", 3, variables, 2, 0))

    def timed() -> float:
        started = time.perf_counter()
        call("GpuElemwise_call", add, (c_void_p * 3)(*map(ctypes.addressof, arrays)), 0)
        call("GpuArray_sync", byref(arrays[2]))
        return time.perf_counter() - started

    timed()
    a, b, c = hosts
    call("GpuArray_read", c_void_p(c.ctypes.data), c_size_t(c.nbytes), byref(arrays[2]))
    if not np.array_equal(c, a + (b.T if transposed else b)):
        raise SystemExit(f"{path} gave a wrong sum")
    return timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--device", default="0:0", help="an OpenCL platform and device")
    parser.add_argument("--side", type=int, default=4096)
    options = parser.parse_args()
    for name in ("a + b", "a + b.T"):
        runs = [
            addition(path, options.device, options.side, "T" in name) for path in options.libraries
        ]
        rounds = [[run() for run in runs] for _ in range(12)][1:]
        for path, times in zip(options.libraries, zip(*rounds, strict=True), strict=True):
            speed = 12 * options.side**2 / statistics.median(times)
            print(f"{name:<8} {speed / 1e9:7.2f} GB/s  {path}")


if __name__ == "__main__":
    main()
