"""Times kernels on raw pointers and on contiguous views, whose results must agree.

python bench/views.py [--device cuda0] [--shrink 1]
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import gpuarray as ga

SOURCE = Path(__file__).with_name("kernels") / "views.cu"
SIDES = {
    "axpy": 4096,
    "looping_axpy": 4096,
    "matrix_sum": 4096,
    "laplacian": 4096,
    "filter_7x7": 2048,
    "plain_product": 1024,
    "tiled_product": 1024,
}


def launch_shape(name: str, n: int) -> dict[str, Any]:
    if name.endswith("axpy"):
        return {"grid": 2048 if name.startswith("looping") else n * n // 256, "block": 256}
    return {"grid": (n // 16, n // 16), "block": (16, 16)}


def seconds(stream: ga.Stream, launch: Callable[[], None], count: int = 10) -> float:
    launch()
    start = stream.record()
    for _ in range(count):
        launch()
    return stream.record().seconds_since(start) / count


def measure(program: ga.Program, name: str, n: int) -> tuple[float, float]:
    """The median seconds on pointers and on views, which take turns on the same arrays."""
    context, shape = program.context, (n * n,) if name.endswith("axpy") else (n, n)
    generator = ga.random.default_rng(0, context=context)
    a, b = (generator.random(shape, dtype="float32") for _ in range(2))
    out = ga.empty(shape, "float32", context=context)
    launches, results = [], []
    for form in ("pointers", "views"):
        launches.append(program[f"{name}_on_{form}"].bind(out, a, b, n, **launch_shape(name, n)))
        out[...] = 0
        launches[-1]()
        results.append(out.numpy())
    if not results[0].any() or not np.array_equal(results[0], results[1]):
        sys.exit(f"{name} gives another result on views")
    rounds = [[seconds(program.stream, launch) for launch in launches] for _ in range(9)]
    on_pointers, on_views = map(statistics.median, zip(*rounds, strict=True))
    return on_pointers, on_views


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda0")
    parser.add_argument("--shrink", type=int, default=1, help="divides the side of each matrix")
    options = parser.parse_args()
    program = ga.Program.from_file(SOURCE, context=ga.Context(options.device))
    print(program.context.device)
    print(f"{'kernel':16}{'pointers, µs':>14}{'views, x':>10}")
    ratios = []
    for name, side in SIDES.items():
        on_pointers, on_views = measure(program, name, side // options.shrink)
        ratios.append(on_views / on_pointers)
        print(f"{name:16}{on_pointers * 1e6:14.1f}{ratios[-1]:10.2f}", flush=True)
    print(f"{'geometric mean':30}{statistics.geometric_mean(ratios):10.2f}")


if __name__ == "__main__":
    main()
