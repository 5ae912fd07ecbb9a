"""Times sorting, selection, random numbers and an FFT, beside CuPy and PyTorch or beside NumPy.

python bench/sorting.py [--power 25] [--only WORD]
"""

import argparse
import functools
import importlib
import math
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from arrays import seconds_each

import gpuarray as ga


class Data(NamedTuple):
    values: Any
    mask: Any
    indices: Any
    bins: Any
    square: Any


class Row(NamedTuple):
    run: Callable[[Any, Data], Any]
    """Takes a library that is spelled like NumPy."""
    in_torch: Callable[[Any, Data], Any]
    moments: tuple[float, float] | None = None
    """The mean and the deviation of random numbers, which differ between libraries."""


def added(library: Any, data: Data) -> Any:
    sums = library.zeros_like(data.values)
    library.add.at(sums, data.indices, data.values)
    return sums


def there_and_back(library: Any, data: Data) -> Any:
    side = len(data.square)
    return library.fft.irfft2(library.fft.rfft2(data.values[: side * side].reshape(side, side)))


@functools.cache
def generator(library: Any) -> Any:
    return library.random.default_rng(0)


ROWS = {
    "sort": Row(lambda xp, d: xp.sort(d.values), lambda _, d: d.values.sort(stable=True)[0]),
    "argsort": Row(
        lambda xp, d: xp.argsort(d.values, kind="stable"),
        lambda _, d: d.values.argsort(stable=True),
    ),
    "sort rows of 1,024": Row(
        lambda xp, d: xp.sort(d.values.reshape(-1, 1024)),
        lambda _, d: d.values.reshape(-1, 1024).sort(stable=True)[0],
    ),
    "a[mask]": Row(lambda _, d: d.values[d.mask], lambda _, d: d.values[d.mask]),
    "a[indices]": Row(lambda _, d: d.values[d.indices], lambda _, d: d.values[d.indices]),
    "add.at": Row(
        added, lambda torch, d: torch.zeros_like(d.values).index_add_(0, d.indices, d.values)
    ),
    "bincount, 1,024 bins": Row(lambda xp, d: xp.bincount(d.bins), lambda _, d: d.bins.bincount()),
    "uniform": Row(
        lambda xp, d: generator(xp).random(len(d.values), dtype="float32"),
        lambda torch, d: torch.rand(len(d.values), device="cuda"),
        (0.5, math.sqrt(1 / 12)),
    ),
    "normal": Row(
        lambda xp, d: generator(xp).standard_normal(len(d.values), dtype="float32"),
        lambda torch, d: torch.randn(len(d.values), device="cuda"),
        (0, 1),
    ),
    "fft2": Row(lambda xp, d: xp.fft.fft2(d.square), lambda torch, d: torch.fft.fft2(d.square)),
    "rfft2 and irfft2": Row(there_and_back, there_and_back),
}


def host_data(power: int) -> Data:
    rng, count, side = np.random.default_rng(0), 1 << power, 1 << power // 2
    values = rng.random(count, "float32")
    square = rng.random((side, 2 * side), "float32").view("complex64")
    return Data(
        values, values < 0.5, rng.integers(0, count, count), rng.integers(0, 1024, count), square
    )


def on_host(array: Any) -> Any:
    array = array.cpu() if hasattr(array, "cpu") else array
    return array.get() if hasattr(array, "get") else np.asarray(array)


def check(name: str, row: Row, results: list[Any]) -> None:
    """The libraries must agree."""
    wanted = on_host(results[-1])
    for result in map(on_host, results):
        if row.moments:
            right = np.allclose((result.mean(dtype=float), result.std()), row.moments, atol=0.01)
        elif name == "add.at" or "fft" in name:
            right = np.abs(result - wanted).max() < 1e-5 * np.abs(wanted).max()
        else:
            right = np.array_equal(result, wanted)
        if not right:
            raise SystemExit(f"{name}: a result is wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--power", type=int, default=25, help="of two, the number of elements")
    parser.add_argument("--only", default="", help="the rows whose names begin so")
    options = parser.parse_args()
    context, host = ga.default_context(), host_data(options.power)
    sides: dict[Any, Data] = {ga: Data(*map(ga.asarray, host))}
    wait = context.synchronize
    if context.device.backend == "cuda":
        cupy, torch = map(importlib.import_module, ("cupy", "torch"))
        sides[cupy] = Data(*map(cupy.asarray, host))
        sides[torch] = Data(*(torch.from_numpy(each).cuda() for each in host))
        wait = cupy.cuda.Device().synchronize
    else:
        sides[np] = host
    print(f"{context.device.properties['name']}, 2^{options.power} elements, microseconds")
    print(" " * 22, *(f"{library.__name__:>10}" for library in sides), "  of best")
    ratios = []
    for name, row in ROWS.items():
        if not name.startswith(options.only):
            continue
        runs = [
            functools.partial(row.in_torch if each.__name__ == "torch" else row.run, each, data)
            for each, data in sides.items()
        ]
        check(name, row, [run() for run in runs])
        ours, *others = seconds_each(runs, wait)
        ratios.append(ours / min(others))
        print(f"{name:<22}", *(f"{t * 1e6:10.0f}" for t in (ours, *others)), f"{ratios[-1]:9.2f}")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
