"""The tests that `gpuarray doctor` runs on one device."""

from __future__ import annotations

import pathlib
import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gpuarray as ga

_COUNT = 100_003
_VENDOR_LIBRARY = re.compile(
    r"/\S*/lib(?:cuda|nvrtc|nvJitLink|cublas|nvidia-opencl|OpenCL|pocl|clblast|LLVM|intelocl"
    r"|Rusticl|amdocl|igdrcl)[^/\s]*\.so[^/\s]*"
)


def _expect(found: ga.Array, expected: Any) -> None:
    np.testing.assert_array_equal(found.numpy(), expected)


class _Tests:
    def __init__(self, device: str) -> None:
        self._context = ga.Context(device)
        self._host = np.arange(_COUNT, dtype="float32") % 64

    def _numbers(self) -> ga.Array:
        return ga.asarray(self._host, context=self._context)

    def _kernel(self, name: str) -> ga.Kernel:
        path = pathlib.Path(__file__).with_name("self_tests.cluda")
        return ga.Program.from_file(path, context=self._context)[name]

    def copies(self) -> None:
        copy = ga.empty(_COUNT, "float32", context=self._context)
        ga.copy_async(copy, self._numbers())
        _expect(copy, self._host)

    def kernels(self) -> None:
        numbers = self._numbers()
        self._kernel("scale")(_COUNT, 3, numbers, n=_COUNT)
        _expect(numbers, 3 * self._host)

    def shared_memory_and_atomics(self) -> None:
        counts = ga.zeros(64, "uint32", context=self._context)
        self._kernel("count")(_COUNT, self._numbers(), counts, n=_COUNT)
        _expect(counts, np.bincount(self._host.astype(int)))

    def streams_and_graphs(self) -> None:
        numbers, scale = self._numbers(), self._kernel("scale")
        with ga.Graph(context=self._context) as graph:
            scale(_COUNT, 2, numbers, n=_COUNT)
        for _ in range(2):
            scale(_COUNT, 3, numbers, n=_COUNT, stream=ga.Stream(context=self._context))
            graph.launch()
        _expect(numbers, 36 * self._host)

    def arrays(self) -> None:
        numbers = self._numbers()
        _expect((numbers + numbers[::-1]).sum(), 2 * self._host.sum())

    def matrix_products(self) -> None:
        matrix, host = self._numbers()[:1024].reshape(32, 32), self._host[:1024].reshape(32, 32)
        _expect(matrix @ matrix, host @ host)


def _passes(name: str, test: Callable[[], object]) -> bool:
    # The name comes first, for a test that never returns.
    print(f"  {name}: ", end="", flush=True)
    started = time.perf_counter()
    try:
        test()
    except Exception as problem:
        reason = " ".join(str(problem).split())
        print(f"FAILED: {type(problem).__name__}: {reason}", flush=True)
        return False
    print(f"ok ({time.perf_counter() - started:.1f} s)", flush=True)
    return True


def main(device: str) -> int:
    opened: list[_Tests] = []
    results = [_passes("a context", lambda: opened.append(_Tests(device)))]
    for tests in opened:
        names = [name for name in vars(_Tests) if not name.startswith("_")]
        results += [_passes(name.replace("_", " "), getattr(tests, name)) for name in names]
    maps = pathlib.Path("/proc/self/maps").read_text(errors="replace")
    for path in sorted(set(_VENDOR_LIBRARY.findall(maps))):
        print(f"  loaded: {path}")
    return 0 if all(results) else 1
