"""cpu0 against PoCL: one source, one shape and one input on both, with every result checked."""

import argparse
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import gpuarray as ga

Floats = NDArray[Any]
SOURCE = pathlib.Path(__file__).with_name("kernels") / "cpu.cluda"
BLOCK, TILE = 256, 16


class Case(NamedTuple):
    """`n` is the number of elements or, for a `square` problem, its side."""

    name: str
    n: int
    expected: Callable[[Floats, Floats], Floats]
    square: bool = False
    blocks: int | None = None

    def shape(self, n: int) -> dict[str, Any]:
        if self.square:
            return {"grid": (n // TILE, n // TILE), "block": (TILE, TILE)}
        return {"grid": self.blocks or n // BLOCK, "block": BLOCK}


def laplacian(x: Floats, _: Floats) -> Floats:
    inner = x[1:-1, :-2] + x[1:-1, 2:] + x[:-2, 1:-1] + x[2:, 1:-1] - 4 * x[1:-1, 1:-1]
    return np.pad(inner, 1)


def attraction(x: Floats, y: Floats) -> Floats:
    return np.sum(((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 + 0.01) ** -0.5, axis=1)


WITHOUT_BARRIERS = [
    Case("triad", 1 << 24, lambda x, y: x + 3 * y),
    Case("triad_looping", 1 << 24, lambda x, y: x + 3 * y, blocks=2049),
    Case("stencil", 4000, laplacian, square=True),
    Case("polynomial", 1 << 20, lambda x, y: np.polyval(y[:64], x)),
    Case("functions", 1 << 21, lambda x, y: np.exp(-x) * np.sin(y) + np.sqrt(x) * np.log1p(y)),
    Case("attraction", 4096, attraction),
]
WITH_BARRIERS = [
    Case("tree_sum", 1 << 23, lambda x, _: x.reshape(-1, BLOCK).sum(axis=1)),
    Case("scan", 1 << 22, lambda x, _: x.reshape(-1, BLOCK).cumsum(axis=1)),
    Case("tiled_transpose", 2000, lambda x, _: x.T, square=True),
    Case("tiled_stencil", 2000, laplacian, square=True),
    Case("tiled_product", 512, lambda x, y: x @ y, square=True),
]
CASES = {case.name: case for case in WITHOUT_BARRIERS + WITH_BARRIERS}


class Problem:
    def __init__(self, case: Case, n: int) -> None:
        self.case, self.n = case, n
        shape = (2, n, n) if case.square else (2, n)
        self.inputs = np.random.default_rng(1).random(shape, "float32")
        self.expected = case.expected(*self.inputs).ravel()

    def arguments(self, context: ga.Context) -> list[Any]:
        x, y = (ga.asarray(each, context=context) for each in self.inputs)
        return [self.n, x, y, ga.zeros(self.expected.size, "float32", context=context)]

    def check(self, out: ga.Array) -> None:
        if not np.allclose(out.numpy(), self.expected, rtol=1e-4, atol=1e-4):
            sys.exit(f"{self.case.name} is wrong on {out.context.device.id}")


def seconds_of(
    problem: Problem, programs: list[ga.Program], rounds: int, calls: int
) -> list[float]:
    """The median time of a launch and its wait. The devices take turns."""
    arguments = [problem.arguments(program.context) for program in programs]
    launches = [
        program[problem.case.name].bind(*values, **problem.case.shape(problem.n))
        for program, values in zip(programs, arguments, strict=True)
    ]
    times: list[list[float]] = [[] for _ in programs]
    for _ in range(rounds + 1):
        for launch, program, own in zip(launches, programs, times, strict=True):
            wait = program.context.synchronize
            started = time.perf_counter()
            for _ in range(calls):
                launch()
                wait()
            own.append((time.perf_counter() - started) / calls)
    for values in arguments:
        problem.check(values[-1])
    return [statistics.median(own[1:]) for own in times]


def alone(name: str) -> str:
    """The source of one kernel."""
    head, *kernels = SOURCE.read_text().split("KERNEL ")
    return head + "KERNEL " + next(text for text in kernels if text.startswith(f"void {name}("))


def first_launch(device: str, name: str) -> float:
    """From the source to the end of its first launch, in a process that has built nothing."""
    context, problem = ga.Context(device), Problem(CASES[name], BLOCK)
    arguments, source = problem.arguments(context), alone(name)
    context.synchronize()
    started = time.perf_counter()
    ga.Kernel(source, name, context=context)(*arguments, **problem.case.shape(BLOCK))
    context.synchronize()
    seconds = time.perf_counter() - started
    problem.check(arguments[-1])
    return seconds


def with_empty_caches(device: str, name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        caches = {"GPUARRAY_CACHE_PATH": folder, "POCL_CACHE_DIR": folder}
        command = [sys.executable, __file__, "--first-launch", device, name]
        return float(subprocess.check_output(command, env=os.environ | caches))


def row(title: str, seconds: list[float], unit: float = 1e-3) -> float:
    ours, theirs = seconds
    print(
        f"| {title} | {ours / unit:.3g} | {theirs / unit:.3g} | {theirs / ours:.2f} |", flush=True
    )
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="kernels, `launch` or `first` (default: all)")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--first-launch", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.first_launch:
        return print(first_launch(*options.first_launch))
    rows = options.rows or [*CASES, "launch", "first"]

    pocl = [each for each in ga.devices() if "Portable Computing" in each.properties["platform"]]
    if not pocl:
        sys.exit("PoCL was not found; install pocl-opencl-icd")
    devices = [ga.find_device("cpu0"), pocl[0]]
    programs = [ga.Program.from_file(SOURCE, context=device) for device in devices]
    print(f"{devices[0].name}, {devices[0].properties['multiprocessors']} cores\n")
    print("| ms | cpu0 | PoCL | PoCL / cpu0 |\n| --- | --- | --- | --- |")
    gains = {
        name: row(name, seconds_of(Problem(case, case.n), programs, options.rounds, 1))
        for name, case in CASES.items()
        if name in rows
    }
    if all(case.name in gains for case in WITH_BARRIERS):
        median = statistics.median(gains[case.name] for case in WITH_BARRIERS)
        print(f"| median, with barriers | | | {median:.2f} |")
    for name in ("triad", "tree_sum") if "launch" in rows else ():
        seconds = seconds_of(Problem(CASES[name], 4 * BLOCK), programs, options.rounds, 500)
        row(f"{name} of 1024 and its wait, in µs", seconds, 1e-6)
    for name in ("triad", "tiled_product") if "first" in rows else ():
        tries = [[with_empty_caches(device.id, name) for device in devices] for _ in range(3)]
        row(f"first launch of {name}", [*map(statistics.median, zip(*tries, strict=True))])


if __name__ == "__main__":
    main()
