"""Times whole programs under `ga.fuse`, and checks every result.

python bench/fuse.py [--only WORD] [--shrink N] [--sides gpuarray,eager,...] [steady|first]...

The peers are torch.compile and jax.jit on CUDA, where they are installed, and NumPy on other
devices. Every side runs the same text. `steady` times calls that follow each other, and `first` the
first call of a fresh process whose caches are empty.
"""

import argparse
import functools
import importlib
import importlib.util
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import gpuarray as ga

ROUNDS, ROUND_SECONDS = 7, 0.01
TOLERANCE = 1e-4
OURS = ("gpuarray", "eager")


class Functions(NamedTuple):
    """What the programs use besides operators and methods, from one library."""

    exp: Callable[..., Any]
    log: Callable[..., Any]
    sqrt: Callable[..., Any]
    tanh: Callable[..., Any]
    where: Callable[..., Any]
    row_max: Callable[..., Any]


def functions_of(module: Any, row_max: Any = lambda a: a.max(1, keepdims=True)) -> Functions:
    return Functions(module.exp, module.log, module.sqrt, module.tanh, module.where, row_max)


def multiply_add(_: Functions, a: Any, b: Any, c: Any) -> Any:
    return a * b + c


def option_price(xp: Functions, spot: Any, years: Any) -> Any:
    """Black and Scholes's price of a call, with the normal distribution's usual tanh form."""

    def normal(d: Any) -> Any:
        return 0.5 * (1 + xp.tanh(0.7978845608 * (d + 0.044715 * d * d * d)))

    strike, rate, volatility = 1.0, 0.02, 0.3
    spread = volatility * xp.sqrt(years)
    d = (xp.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    return spot * normal(d) - strike * xp.exp(-rate * years) * normal(d - spread)


def jacobi(_: Functions, u: Any) -> Any:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def softmax(xp: Functions, a: Any) -> Any:
    e = xp.exp(a - xp.row_max(a))
    return e / e.sum(1, keepdims=True)


def layer_norm(xp: Functions, a: Any, gain: Any, bias: Any) -> Any:
    centred = a - a.mean(1, keepdims=True)
    return centred / xp.sqrt((centred * centred).mean(1, keepdims=True) + 1e-5) * gain + bias


def squared_distance(_: Functions, a: Any, b: Any) -> Any:
    return ((a - b) ** 2).sum()


def nearest_centre(_: Functions, points: Any, centres: Any) -> Any:
    return ((points[:, None, :] - centres[None, :, :]) ** 2).sum(2).argmin(1)


def rms_norm(xp: Functions, a: Any, gain: Any) -> Any:
    return a / xp.sqrt((a * a).mean(1, keepdims=True) + 1e-6) * gain


def cross_entropy(xp: Functions, logits: Any, labels: Any, classes: Any) -> Any:
    shifted = logits - xp.row_max(logits)
    chosen = xp.where(classes == labels[:, None], shifted, 0.0).sum(1)
    return (xp.log(xp.exp(shifted).sum(1)) - chosen).mean()


def adam(xp: Functions, weights: Any, gradient: Any, m: Any, v: Any, rate: float, step: int) -> Any:
    """It returns the new state, as JAX cannot update in place."""
    m = 0.9 * m + 0.1 * gradient
    v = 0.999 * v + 0.001 * gradient * gradient
    change = (m / (1 - 0.9**step)) / (xp.sqrt(v / (1 - 0.999**step)) + 1e-8)
    return weights - rate * change, m, v


def heat(_: Functions, u: Any) -> Any:
    inner = u[1:-1, 1:-1, 1:-1]
    across = u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1]
    return inner + 0.1 * (across + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:] - 6 * inner)


def cosine_similarity(xp: Functions, a: Any, b: Any) -> Any:
    return (a * b).sum(1) / xp.sqrt((a * a).sum(1) * (b * b).sum(1))


class Inputs:
    """Random operands on the host. `shrink` divides the first axis of the large ones."""

    def __init__(self, shrink: int) -> None:
        self._shrink, self._random = shrink, np.random.default_rng(0)
        self._pool = np.empty(0, "float32")

    def small(self, *shape: int) -> Any:
        """Numbers from 0.5 to 1.5, from a random place in a pool: drawing them all takes long."""
        count = math.prod(shape)
        if self._pool.size < count + 4096:
            self._pool = self._random.random(count * 5 // 4 + 4096, "float32") + 0.5
        start = self._random.integers(4096)
        return self._pool[start : start + count].reshape(shape)

    def large(self, rows: int, *rest: int) -> Any:
        return self.small(max(rows // self._shrink, 3), *rest)

    def vectors(self, count: int) -> list[Any]:
        return [self.large(1 << 25) for _ in range(count)]

    def labelled(self, rows: int, classes: int) -> list[Any]:
        logits = self.large(rows, classes)
        labels = self._random.integers(classes, size=len(logits), dtype="int32")
        return [logits, labels, np.arange(classes, dtype="int32")]


class Row(NamedTuple):
    name: str
    program: Callable[..., Any]
    operands: Callable[[Inputs], Sequence[Any]]


ROWS = [
    Row("a * b + c", multiply_add, lambda x: x.vectors(3)),
    Row("option price, 2^25", option_price, lambda x: x.vectors(2)),
    Row("option price, 1,000", option_price, lambda x: [x.small(1000), x.small(1000)]),
    Row("Jacobi step", jacobi, lambda x: [x.large(6000, 6000)]),
    Row("softmax", softmax, lambda x: [x.large(8192, 4096)]),
    Row("layer norm", layer_norm, lambda x: [x.large(32768, 1024), x.small(1024), x.small(1024)]),
    Row("squared distance", squared_distance, lambda x: x.vectors(2)),
    Row("nearest centre", nearest_centre, lambda x: [x.large(1 << 20, 3), x.small(32, 3)]),
    Row("RMS norm", rms_norm, lambda x: [x.large(8192, 4096), x.small(4096)]),
    Row("cross entropy", cross_entropy, lambda x: x.labelled(8192, 4096)),
    Row("Adam step", adam, lambda x: [*x.vectors(4), 0.1, 10]),
    Row("3-D heat step", heat, lambda x: [x.large(320, 320, 320)]),
    Row("cosine similarity", cosine_similarity, lambda x: [x.large(32768, 1024) for _ in "ab"]),
]


class Side(NamedTuple):
    functions: Functions
    upload: Callable[[Any], Any]
    compile: Callable[[Callable[..., Any]], Callable[..., Any]]
    wait: Callable[[Any], object]
    """Waits for the work that gives a result."""

    def prepared(self, row: Row, operands: Sequence[Any]) -> Callable[[], Any]:
        program, functions = row.program, self.functions
        args = [self.upload(x) if isinstance(x, np.ndarray) else x for x in operands]
        self.wait(args)
        return functools.partial(self.compile(lambda *args: program(functions, *args)), *args)


def side_named(name: str) -> Side:
    if name == "NumPy":
        return Side(functions_of(np), np.array, lambda f: f, lambda _: None)
    if name == "jax.jit":
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        jax = importlib.import_module("jax")
        return Side(functions_of(jax.numpy), jax.device_put, jax.jit, jax.block_until_ready)
    if name == "torch.compile":
        torch = importlib.import_module("torch")

        def compiled(function: Any) -> Any:
            # PyTorch keeps its guards with the code, so each program gets code of its own.
            function.__code__ = function.__code__.replace(co_name=f"program{id(function)}")
            return torch.compile(function, dynamic=False, fullgraph=True)

        return Side(
            functions_of(torch, lambda a: a.amax(1, keepdim=True)),
            lambda host: torch.from_numpy(host).cuda(),
            compiled,
            lambda _: torch.cuda.synchronize(),
        )
    context = ga.default_context()
    fuse = ga.fuse if name == "gpuarray" else lambda f: f
    return Side(functions_of(ga), ga.asarray, fuse, lambda _: context.synchronize())


def usual_sides() -> list[str]:
    if ga.default_context().device.backend != "cuda":
        return [*OURS, "NumPy"]
    peers = [
        name
        for name in ("torch.compile", "jax.jit")
        if importlib.util.find_spec(name.split(".")[0])
    ]
    return [*OURS, *(peers or ["NumPy"])]


def listed(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple) else [results]


def reference(row: Row, operands: Sequence[Any]) -> list[ga.Array]:
    """The eager result in float64. The peers are held to it too, so they vouch for it."""
    args = [ga.asarray(x) if isinstance(x, np.ndarray) else x for x in operands]
    wide = [x.astype("float64") if getattr(x, "dtype", "") == "float32" else x for x in args]
    return listed(row.program(functions_of(ga), *wide))


def check(title: str, results: Any, expected: Sequence[ga.Array]) -> None:
    for result, wanted in zip(map(ga.asarray, listed(results)), expected, strict=True):
        if result.shape != wanted.shape:
            sys.exit(f"{title}: the shape is {result.shape}, not {wanted.shape}")
        if wanted.dtype.kind == "f":
            error = float(abs(result - wanted).max()) / float(abs(wanted).max())
        else:
            # Positions may differ where rounding decides a tie.
            error = float((result != wanted).mean())
        if not error < TOLERANCE:
            sys.exit(f"{title}: the result is wrong by {error}")


def seconds_each(runs: Sequence[Callable[[], Any]], sides: Sequence[Side]) -> list[float]:
    """Medians of rounds that are taken in turns, and are long beside the wait at their end."""

    def timed(run: Callable[[], Any], side: Side, calls: int) -> float:
        started = time.perf_counter()
        for _ in range(calls - 1):
            run()
        side.wait(run())
        return (time.perf_counter() - started) / calls

    counts = [1] * len(runs)
    for _ in range(3):
        counts = [math.ceil(ROUND_SECONDS / each) for each in map(timed, runs, sides, counts)]
    rounds = [list(map(timed, runs, sides, counts)) for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def steady_seconds(row: Row, names: Sequence[str], inputs: Inputs) -> list[float]:
    operands, sides = row.operands(inputs), [side_named(name) for name in names]
    runs, expected = [side.prepared(row, operands) for side in sides], reference(row, operands)
    for name, run in zip(names, runs, strict=True):
        check(f"{row.name}, {name}, first call", run(), expected)
    seconds = seconds_each(runs, sides)
    for name, run in zip(names, runs, strict=True):
        check(f"{row.name}, {name}", run(), expected)
    return seconds


def first_call(row: Row, name: str, inputs: Inputs) -> float:
    """From the decorator to the result. The library is loaded, and the operands are in place."""
    operands, side = row.operands(inputs), side_named(name)
    spent = []

    def timed_compile(function: Callable[..., Any]) -> Callable[..., Any]:
        spent.append(time.perf_counter())
        return side.compile(function)

    results = side._replace(compile=timed_compile).prepared(row, operands)()
    side.wait(results)
    seconds = time.perf_counter() - spent[0]
    check(f"{row.name}, {name}", results, reference(row, operands))
    return seconds


def first_seconds(row: Row, names: Sequence[str], shrink: int) -> list[float]:
    caches = "GPUARRAY_CACHE_PATH CUDA_CACHE_PATH POCL_CACHE_DIR TORCHINDUCTOR_CACHE_DIR"
    caches += " TRITON_CACHE_DIR JAX_COMPILATION_CACHE_DIR"

    def in_fresh_process(name: str) -> float:
        options = [f"--only={row.name}", f"--sides={name}", f"--shrink={shrink}", "--child"]
        with tempfile.TemporaryDirectory() as folder:
            empty = {cache: os.path.join(folder, cache) for cache in caches.split()}
            command = [sys.executable, __file__, *options]
            return float(subprocess.check_output(command, env=os.environ | empty))

    return [in_fresh_process(name) for name in names]


def table(
    title: str,
    unit: float,
    rows: Sequence[Row],
    names: Sequence[str],
    measure: Callable[[Row, Sequence[str]], Sequence[float]],
) -> None:
    """The last column is how many times faster `ga.fuse` is than the better peer."""
    print(f"\n{title:<28}", *(f"{name:>13}" for name in (*names, "faster by")))
    ratios = []
    for row in rows:
        seconds = dict(zip(names, measure(row, names), strict=True))
        peers = [each for name, each in seconds.items() if name not in OURS]
        ratio = min(peers, default=math.nan) / seconds.get("gpuarray", math.nan)
        ratios.append(ratio)
        cells = (f"{each / unit:13.1f}" for each in seconds.values())
        print(f"{row.name:<28}", *cells, f"{ratio:13.3f}", flush=True)
    mean = math.prod(ratios) ** (1 / len(ratios))
    print("geometric mean".ljust(28 + 14 * len(names)), f"{mean:13.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", default=["steady", "first"])
    parser.add_argument("--only", default="", help="the rows whose names hold this")
    parser.add_argument("--shrink", type=int, default=1, help="divides the large sizes")
    parser.add_argument("--sides", help="of gpuarray, eager, torch.compile, jax.jit and NumPy")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    rows, inputs = [row for row in ROWS if options.only in row.name], Inputs(options.shrink)
    names = options.sides.split(",") if options.sides else usual_sides()
    if not rows or set(names) - {*OURS, "torch.compile", "jax.jit", "NumPy"}:
        parser.error("there is no such row or side")
    if options.child:
        print(first_call(rows[0], names[0], inputs))
        return
    print(ga.default_context().device.properties["name"])
    for name in options.tables:
        if name == "steady":
            measure = functools.partial(steady_seconds, inputs=inputs)
            table("a call, microseconds", 1e-6, rows, names, measure)
        elif name == "first":
            measure = functools.partial(first_seconds, shrink=options.shrink)
            compiling = [each for each in names if each not in ("eager", "NumPy")]
            table("the first call, milliseconds", 1e-3, rows, compiling, measure)
        else:
            parser.error(f"there is no table {name}")


if __name__ == "__main__":
    main()
