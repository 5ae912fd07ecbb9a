"""Times a step of examples/kmeans.py beside two ways to write it in CuPy, if that is installed.

python bench/kmeans.py [POINTS]
"""

import functools
import importlib
import importlib.util
import pathlib
import runpy
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from arrays import seconds_each

import gpuarray as ga

CENTRES, DIMENSIONS = 32, 3


def by_broadcasts(xp: Any, points: Any, centres: Any, clusters: Any) -> Any:
    nearest = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
    belongs = (nearest[:, None] == clusters)[..., None]
    counts = belongs.sum(0, dtype="float32")
    return xp.where(counts > 0, (belongs * points[:, None]).sum(0) / counts, centres)


def by_counts(xp: Any, points: Any, centres: Any, clusters: Any) -> Any:
    nearest = ((centres**2).sum(1) - 2 * points @ centres.T).argmin(1)
    counts = xp.bincount(nearest, minlength=len(clusters))[:, None]
    sums = xp.stack([xp.bincount(nearest, column, len(clusters)) for column in points.T], 1)
    return xp.where(counts > 0, sums / counts, centres).astype("float32")


def main(count: int) -> None:
    points = np.random.default_rng(0).random((count, DIMENSIONS), "float32")
    host = points, points[:CENTRES], np.arange(CENTRES)
    example = runpy.run_path(str(pathlib.Path(__file__).parents[1] / "examples/kmeans.py"))
    ours = [ga.asarray(each) for each in host]
    runs: dict[str, Callable[[], Any]] = {
        "gpuarray, the example": functools.partial(example["improved"], *ours),
        "gpuarray, by a product and bincount": functools.partial(by_counts, ga, *ours),
    }
    context = ga.default_context()
    wait = context.synchronize
    if context.device.backend == "cuda" and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        theirs = [cupy.asarray(each) for each in host]
        runs["CuPy, the example's steps"] = functools.partial(by_broadcasts, cupy, *theirs)
        runs["CuPy, by a product and bincount"] = functools.partial(by_counts, cupy, *theirs)
        wait = cupy.cuda.Device().synchronize
    expected = by_counts(np, *host)
    for name, run in runs.items():
        if not np.allclose(run().tolist(), expected, atol=1e-3):
            raise SystemExit(f"{name} gave a wrong result")
    print(f"{context.device.properties['name']}: a step on {count} points, microseconds")
    for name, seconds in zip(runs, seconds_each(list(runs.values()), wait), strict=True):
        print(f"{name:<38} {seconds * 1e6:9.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1 << 20)
