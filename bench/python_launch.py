"""Times launching a five-argument kernel from Python, and importing the package.

It runs on this package's arrays, PyTorch's and CuPy's, with the compiled call and without it.
CuPy's RawKernel, cuda.core and a C loop over this library run beside it, in interleaved rounds.
Each time includes the wait for the last launch, and each peer gets arguments made beforehand.
"""

import argparse
import contextlib
import ctypes
import functools
import importlib.util
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

import gpuarray as ga
from gpuarray._capi import extension
from gpuarray._capi.library import shared_library

N, GRID, BLOCK = 256, 1, 256
PORTABLE = """#include "cluda.h"
KERNEL void axpby(int n, float a, GLOBAL_MEM const float *x, float b, GLOBAL_MEM float *y) {
  int i = GID_0 * LDIM_0 + LID_0;
  if (i < n) y[i] = a * x[i] + b * y[i];
}"""
CUDA = """extern "C" __global__ void axpby(int n, float a, const float *x, float b, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + b * y[i];
}"""
IMPORT = "import numpy, time; t = time.perf_counter(); {}; print(time.perf_counter() - t)"

# Each launches `count` times, and waits.
Loop = Callable[[int], None]


def kernels(context: ga.Context) -> dict[str, ga.Kernel]:
    """By the ending of their rows' names."""
    if extension.compiled_module() is None:
        raise RuntimeError("the build lacks the compiled call; install python3-dev")
    program = ga.Program(PORTABLE, context=context)
    compiled = ga.Kernel(program, "axpby")
    with mock.patch.object(extension, "compiled_module", lambda: None):
        return {"": compiled, ", ctypes": ga.Kernel(program, "axpby")}


def checked_loops(
    name: str, context: ga.Context, x: Any, y: Any, within: Any = None
) -> dict[str, Loop]:
    """`within` gives the context manager that makes a stream of the arrays' library current."""

    def loop(kernel: ga.Kernel, count: int) -> None:
        with within() if within else contextlib.nullcontext():
            for _ in range(count):
                kernel(N, 1.0, x, 1.0, y, grid=GRID, block=BLOCK)
        context.synchronize()

    return {name + end: functools.partial(loop, kernel) for end, kernel in kernels(context).items()}


def gpuarray_loops(context: ga.Context) -> tuple[dict[str, Loop], ga.Array]:
    kernel = ga.Kernel(PORTABLE, "axpby", context=context)
    x = ga.asarray(np.ones(N, "float32"), context=context)
    y = ga.zeros(N, "float32", context=context)
    launch = kernel.bind(N, 1.0, x, 1.0, y, grid=GRID, block=BLOCK)

    def scheduled(count: int) -> None:
        for _ in range(count):
            kernel(N, 1.0, x, 1.0, y, n=N)
        context.synchronize()

    def bound(count: int) -> None:
        for _ in range(count):
            launch()
        context.synchronize()

    loops = checked_loops("checked call", context, x, y)
    return loops | {"checked call, n=": scheduled, "bound launch": bound}, y


def c_loop(device: ga.Device) -> tuple[Loop, Callable[[], float]]:
    """And a function that counts the launches that have run."""
    here, library = pathlib.Path(__file__).resolve(), shared_library()._name
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/loop.so"
        flags = ["-O2", "-shared", "-fPIC", f"-I{here.parents[1] / 'include'}", "-o", built]
        subprocess.run(["cc", *flags, str(here.with_suffix(".c")), library], check=True)
        c = ctypes.CDLL(built)
    shape = ctypes.c_size_t(GRID), ctypes.c_size_t(BLOCK)
    if code := c.prepare(device.id.encode(), PORTABLE.encode(), N, *shape):
        raise RuntimeError(f"the C loop could not start: error {code}")

    def loop(count: int) -> None:
        if code := c.launch_many(count) or c.finish():
            raise RuntimeError(f"the C loop failed: error {code}")

    def total() -> float:
        found = ctypes.c_float()
        if code := c.read_total(ctypes.byref(found)):
            raise RuntimeError(f"the C loop's result could not be read: error {code}")
        return found.value

    return loop, total


def cupy_loops(context: ga.Context) -> tuple[dict[str, Loop], Any]:
    import cupy
    from cuda import core

    x, y = cupy.ones(N, "float32"), cupy.zeros(N, "float32")
    n, a, b = np.int32(N), np.float32(1), np.float32(1)
    raw, grid, block = cupy.RawKernel(CUDA, "axpby"), (GRID,), (BLOCK,)
    # On the legacy stream, CuPy would pay for being ordered with this library's streams.
    cupy_stream = cupy.cuda.Stream(non_blocking=True)

    device = core.Device(0)
    device.set_current()
    device.sync()
    options = core.ProgramOptions(arch="sm_" + "".join(map(str, device.compute_capability)))
    module = core.Program(CUDA, "c++", options).compile("cubin")
    kernel, stream = module.get_kernel("axpby"), device.create_stream()
    config, launch = core.LaunchConfig(grid=GRID, block=BLOCK), core.launch
    x_address, y_address = x.data.ptr, y.data.ptr

    def raw_kernel(count: int) -> None:
        with cupy_stream:
            for _ in range(count):
                raw(grid, block, (n, a, x, b, y))
        cupy_stream.synchronize()

    def cuda_core(count: int, _alive: object = module) -> None:
        for _ in range(count):
            launch(stream, config, kernel, n, a, x_address, b, y_address)
        stream.sync()

    ours = checked_loops("on CuPy's", context, x, y, lambda: cupy_stream)
    return ours | {"CuPy RawKernel": raw_kernel, "cuda.core": cuda_core}, y


def torch_loops(context: ga.Context) -> tuple[dict[str, Loop], Any]:
    import cupy
    import torch

    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    stream, cupy_stream = torch.cuda.Stream(), cupy.cuda.Stream(non_blocking=True)
    torch.cuda.synchronize()
    raw, grid, block = cupy.RawKernel(CUDA, "axpby"), (GRID,), (BLOCK,)
    one = np.float32(1)
    arguments = np.int32(N), one, x.data_ptr(), one, y.data_ptr()

    def raw_pointers(count: int) -> None:
        with cupy_stream:
            for _ in range(count):
                raw(grid, block, arguments)
        cupy_stream.synchronize()

    loops = checked_loops("on PyTorch's", context, x, y, lambda: torch.cuda.stream(stream))
    loops |= checked_loops("on PyTorch's, default stream", context, x, y)
    return loops | {"RawKernel, raw pointers": raw_pointers}, y


def launch_times(loops: dict[str, Loop], rounds: int, count: int) -> dict[str, float]:
    """Microseconds a launch. The first round warms up, and each round starts one place further."""
    names, times = list(loops), {name: [] for name in loops}
    for turn in range(rounds + 1):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            started = time.perf_counter()
            loops[name](count)
            times[name].append((time.perf_counter() - started) / count * 1e6)
    return {name: statistics.median(found[1:]) for name, found in times.items()}


def import_times(statements: list[str], rounds: int) -> dict[str, float]:
    """Milliseconds, after NumPy. The first round writes the bytecode, as installing does."""
    times: dict[str, list[float]] = {statement: [] for statement in statements}
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    for _ in range(rounds + 1):
        for statement in statements:
            command = [sys.executable, "-c", IMPORT.format(statement)]
            times[statement].append(float(subprocess.check_output(command, env=variables)) * 1e3)
    return {name: statistics.median(found[1:]) for name, found in times.items()}


def report(times: dict[str, float]) -> None:
    for name, value in times.items():
        print(f"{name:<38} {value:8.2f} {'ms' if 'import' in name else 'us'}")
    print()
    for ours, peer, most in (
        ("checked call", "CuPy RawKernel", 1 / 1.25),
        ("checked call, n=", "CuPy RawKernel", 1 / 1.25),
        *((f"checked call{end}", "cuda.core", 1.0) for end in ("", ", n=", ", ctypes")),
        *(
            (f"on {arrays}{end}", "RawKernel, raw pointers", 1.0)
            for end in ("", ", ctypes")
            for arrays in ("PyTorch's", "PyTorch's, default stream", "CuPy's")
        ),
        ("bound launch", "C loop", 1.15),
        ("bound launch", "cuda.core", 1.0),
        ("import gpuarray", "import cupy", 0.1),
    ):
        if peer in times:
            ratio = times[ours] / times[peer]
            verdict = "met" if ratio <= most else "MISSED"
            print(f"{ours + ' / ' + peer:<66} {ratio:6.3f}   target {most:.2f}: {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="an id from `gpuarray devices` (default: the best)")
    parser.add_argument("--rounds", type=int, default=21, help="default: 21")
    parser.add_argument("--launches", type=int, default=10_000, help="in a round (default: 10000)")
    options = parser.parse_args()

    context = ga.default_context(options.device)
    print(f"{context.device.id}: {context.device.name}; medians of {options.rounds} rounds")
    groups = [gpuarray_loops(context)]
    needed = "cupy", "cuda", "torch"
    peers = context.device.id == "cuda0" and all(map(importlib.util.find_spec, needed))
    if peers:
        groups += cupy_loops(context), torch_loops(context)
    else:
        print("The peers are left out: they need CuPy, cuda.core, PyTorch and the device cuda0")
    loops = {name: loop for found, _ in groups for name, loop in found.items()}
    loops["C loop"], total_in_c = c_loop(context.device)
    times = launch_times(loops, options.rounds, options.launches)

    totals = [(list(found), y[-1].item()) for found, y in groups]
    for names, total in [*totals, (["C loop"], total_in_c())]:
        launches = len(names) * (options.rounds + 1) * options.launches
        if total != min(launches, 2**24):
            raise RuntimeError(f"{', '.join(names)}: {total} of {launches} launches ran")
    # The modules for kernels are imported on first use.
    imports = ["import gpuarray", "from gpuarray import Kernel", *["import cupy"] * peers]
    report(times | import_times(imports, 5))


if __name__ == "__main__":
    main()
