"""Times array operations beside CuPy and PyTorch, where those are installed.

python bench/arrays.py [--side 8192] [--only WORD] [square|odd|shifted|tiny]...
"""

import argparse
import functools
import importlib
import importlib.util
import operator
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import gpuarray as ga

ROUNDS = 7


class Library(NamedTuple):
    upload: Callable[[Any], Any]
    copy: Callable[[Any], Any]
    flat_cumsum: Callable[[Any], Any] = lambda a: a.cumsum()


NUMPY = Library(lambda host: host.astype("float64"), np.copy)


class Row(NamedTuple):
    name: str
    run: Callable[[Library, Any, Any], Any]
    passes: float
    """The bytes of its inputs and outputs, over those of one square."""
    dtype: str = "float32"
    shaped: Callable[[Any], Any] = lambda a: a
    """Makes an operand from a square, before the clock starts."""


def narrow(a: Any) -> Any:
    flat = a.reshape(-1)
    return flat[: len(flat) // 4 * 4].reshape(-1, 4)


ROWS = [
    Row("copy", lambda library, a, b: library.copy(a), 2),
    *(Row(f"a + b, {t}", lambda _, a, b: a + b, 3, t) for t in ("float32", "float16", "int8")),
    Row("a + b.T", lambda _, a, b: a + b.T, 3),
    Row("transposed copy", lambda library, a, b: library.copy(a.T), 2),
    Row("a + row", lambda _, a, b: a + b[0], 2),
    Row("sum, all", lambda _, a, b: a.sum(), 1),
    Row("sum, axis 0", lambda _, a, b: a.sum(0), 1),
    Row("sum, axis 1", lambda _, a, b: a.sum(1), 1),
    Row("argmax, all", lambda _, a, b: a.argmax(), 1),
    Row("argmax, axis 0", lambda _, a, b: a.argmax(0), 1),
    Row("argmax, axis 1", lambda _, a, b: a.argmax(1), 1),
    Row("sum of (N, 4), axis 0", lambda _, a, b: a.sum(0), 1, shaped=narrow),
    Row("sum of (N, 4), axis 1", lambda _, a, b: a.sum(1), 1.25, shaped=narrow),
    Row("cumsum, all", lambda library, a, b: library.flat_cumsum(a), 2),
    Row("cumsum, axis 0", lambda _, a, b: a.cumsum(0), 2),
    Row("cumsum, axis 1", lambda _, a, b: a.cumsum(1), 2),
]


def libraries() -> tuple[dict[str, Library], Callable[[], None]]:
    """The libraries, and one way to wait for them all, so that none pays more for waiting."""
    context = ga.default_context()
    found = {"gpuarray": Library(ga.asarray, lambda a: a.copy("C"))}
    wait = context.synchronize
    if context.device.backend == "cuda" and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")

        def copy(a: Any) -> Any:
            result = cupy.empty(a.shape, a.dtype)
            cupy.copyto(result, a)
            return result

        found["CuPy"], wait = Library(cupy.asarray, copy), cupy.cuda.Device().synchronize
    if context.device.backend == "cuda" and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        found["PyTorch"] = Library(
            lambda host: torch.from_numpy(host).cuda(),
            lambda a: a.clone(memory_format=torch.contiguous_format),
            lambda a: a.reshape(-1).cumsum(0),
        )
    return found, wait


def seconds_each(
    runs: Sequence[Callable[[], Any]], wait: Callable[[], None], round_seconds: float = 0.008
) -> list[float]:
    """Medians of rounds that are taken in turns, and are long beside the wait at their end."""

    def timed(run: Callable[[], Any], calls: int) -> float:
        started = time.perf_counter()
        for _ in range(calls):
            run()
        wait()
        return (time.perf_counter() - started) / calls

    for run in runs:
        timed(run, 2)
    counts = [max(1, int(round_seconds / timed(run, 3))) for run in runs]
    rounds = [list(map(timed, runs, counts)) for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


@functools.cache
def random_numbers(count: int, dtype: str) -> Any:
    return (np.random.default_rng(0).random(count, "float32") * 60).astype(dtype)


def operands(library: Library, dtype: str, side: int, shifted: bool) -> list[Any]:
    """Two random squares, which start one and three elements into their memory if `shifted`."""
    host = random_numbers(side * side + 4, dtype)
    starts = (1, 3) if shifted else (0, 0)
    return [
        library.upload(host)[start : start + side * side].reshape(side, side) for start in starts
    ]


def check(name: str, found: Any, expected: Any) -> None:
    """The tolerance is for float32 sums of millions of numbers."""
    host = (
        found.cpu().numpy()
        if hasattr(found, "cpu")
        else found.get()
        if hasattr(found, "get")
        else found.numpy()
    )
    tolerance = 1e-3 if host.dtype.kind == "f" else 0
    if host.shape != expected.shape or not np.allclose(host, expected, tolerance, 0):
        raise SystemExit(f"{name} gave a wrong result")


def bandwidth_table(side: int, shifted: bool, only: str) -> None:
    found, wait = libraries()
    print(f"\n{side} x {side}{', off alignment' * shifted}, GB/s".ljust(36), end="")
    print(*(f"{title:>9}" for title in (*found, "of best", "of copy")))
    aligned = operands(found["gpuarray"], "float32", side, False)[0]
    copy = 2 * aligned.nbytes / seconds_each([aligned.copy], wait)[0]
    data = functools.cache(lambda library, dtype: operands(library, dtype, side, shifted))
    for row in (row for row in ROWS if only in row.name):
        runs = [
            functools.partial(row.run, each, *map(row.shaped, data(each, row.dtype)))
            for each in found.values()
        ]
        expected = row.run(NUMPY, *map(row.shaped, data(NUMPY, row.dtype)))
        for name, run in zip(found, runs, strict=True):
            check(f"{row.name} in {name}", run(), expected)
        size = row.passes * side**2 * np.dtype(row.dtype).itemsize
        ours, *others = (size / seconds for seconds in seconds_each(runs, wait))
        best = f"{ours / max(others):.3f}" if others else "-"
        speeds = (f"{speed / 1e9:9.1f}" for speed in (ours, *others))
        print(row.name.ljust(34), *speeds, f"{best:>9}", f"{ours / copy:9.2f}")


def tiny_table() -> None:
    found, wait = libraries()
    print("\na + b on 4 x 4, microseconds")
    pairs = [operands(library, "float32", 4, False) for library in found.values()]
    for name, pair in zip(found, pairs, strict=True):
        check(name, operator.add(*pair), operator.add(*operands(NUMPY, "float32", 4, False)))
    times = seconds_each([functools.partial(operator.add, *pair) for pair in pairs], wait, 0.1)
    for name, seconds in zip(found, times, strict=True):
        print(f"{name:<34} {seconds * 1e6:9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["square", "odd", "shifted", "tiny"])
    parser.add_argument("--side", type=int, default=8192)
    parser.add_argument("--only", default="", help="the rows whose names hold this")
    options = parser.parse_args()
    print(ga.default_context().device.properties["name"])
    for table in options.tables:
        if table == "tiny":
            tiny_table()
        elif table in ("square", "odd", "shifted"):
            bandwidth_table(options.side - (table == "odd"), table == "shifted", options.only)
        else:
            parser.error(f"there is no table {table}")


if __name__ == "__main__":
    main()
