"""CUDA C++ on an OpenCL device, against the same kernels in OpenCL C, and against CUDA itself.

python bench/translation.py [OPENCL_DEVICE]
"""

import os
import pathlib
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

import gpuarray as ga

KERNELS = pathlib.Path(__file__).with_name("kernels")
SMALL = """__global__ void axpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i] + SALT;
}"""

Shape = int | tuple[int, int]


def cases(scale: int) -> dict[str, tuple[int, int, Shape, Shape]]:
    """By kernel: the floats in each array, the argument n, the grid and the block."""
    side, small, count = 1024 * scale, 256 * scale, 2048 * scale
    size, tiles = side * side, (side // 16, side // 16)
    line = size, size, size // 256, 256
    return {
        "axpy": line,
        "stencil": (size, side, tiles, (16, 16)),
        "transpose": (size, side, tiles, (16, 16)),
        "product": (small * small, small, (small // 16, small // 16), (16, 16)),
        "reduce": line,
        "scan": line,
        "histogram": (size, size, size // 4096, 256),
        "bodies": (4 * count, count, count // 256, 256),
        "gelu": line,
        "collatz": (size // 16, size // 16, size // 4096, 256),
    }


def timer(
    kernel: ga.Kernel, numbers: np.ndarray, n: int, grid: Shape, block: Shape
) -> tuple[np.ndarray, Callable[[], float]]:
    """The kernel's result, and a function that gives the seconds of one launch."""
    x = ga.asarray(numbers, context=kernel.context)
    y = ga.zeros(numbers.size, "float32", context=kernel.context)
    launches = 1 if kernel.context.device.kind == "cpu" else 10

    def seconds() -> float:
        # A card takes time to turn from one driver's work to another's.
        kernel.launch(x, y, n, grid=grid, block=block).wait()
        started = time.perf_counter()
        for _ in range(launches - 1):
            kernel(x, y, n, grid=grid, block=block)
        kernel.launch(x, y, n, grid=grid, block=block).wait()
        return (time.perf_counter() - started) / launches

    kernel(x, y, n, grid=grid, block=block)
    return y.numpy(), seconds


def compare_kernels(device: ga.Device) -> None:
    programs = {
        "translated": ga.Program.from_file(KERNELS / "translation.cu", context=device),
        "OpenCL C": ga.Program.from_file(KERNELS / "translation.cl", context=device),
    }
    for card in ga.devices():
        if card.backend == "cuda" and card.name == device.name:
            programs["CUDA"] = ga.Program.from_file(KERNELS / "translation.cu", context=card)
    ratios: dict[str, list[float]] = {side: [] for side in list(programs)[1:]}
    print(f"{device.name}: ms, the best of 9\n{'':10}", *(f"{side:>11}" for side in programs))
    for name, (size, *launch) in cases(1 if device.kind == "cpu" else 4).items():
        numbers = np.random.default_rng(0).random(size, "float32")
        results, timers = zip(
            *(timer(program[name], numbers, *launch) for program in programs.values()), strict=True
        )
        for result in results[1:]:
            assert abs(result - results[0]).max() <= 1e-4 * abs(result).max(), name
        best = np.min([[seconds() for seconds in timers] for _ in range(9)], axis=0)
        for found, other in zip(ratios.values(), best[1:], strict=True):
            found.append(best[0] / other)
        print(f"{name:10}", *(f"{1e3 * seconds:11.3f}" for seconds in best))
    for side, found in ratios.items():
        print(f"translated over {side}, geometric mean: {statistics.geometric_mean(found):.2f}")


def compare_builds(device: ga.Device) -> None:
    times: dict[str, list[float]] = {"opencl": [], "sm_90": []}
    programs = {}
    for _ in range(11):
        salt = int.from_bytes(os.urandom(3), "little")
        for target, found in times.items():
            started = time.perf_counter()
            programs[target] = ga.Program(SMALL, defines={"SALT": salt}, target=target)
            programs[target].wait()
            found.append(1e3 * (time.perf_counter() - started))
    assert len({str(program.signatures["axpy"]) for program in programs.values()}) == 1
    x, y = np.float32([3]), np.float32([-6])
    ga.Kernel(programs["opencl"].translation, "axpy", context=device)(1, 2, x, y, n=1)
    assert y[0] == salt
    ours, theirs = map(statistics.median, times.values())
    print(f"a small kernel, median ms: translating {ours:.1f}, NVRTC {theirs:.1f}")


if __name__ == "__main__":
    chosen = ga.find_device(sys.argv[1] if len(sys.argv) > 1 else "opencl")
    compare_kernels(chosen)
    compare_builds(chosen)
