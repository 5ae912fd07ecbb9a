"""`gpuarray tune`."""

from __future__ import annotations

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterator

import gpuarray as ga

from . import arguments, trials
from .formulas import Formula
from .launch_options import add_launch_options, launch_shape
from .outputs import check_writable
from .source import add_source_options, build
from .status import Status
from .values import HELP

DESCRIPTION = f"""Find a kernel's quickest launch shape and macros, and keep the shape.

{HELP}

The baseline has the first value of each --try, or the one that -D gives. Nothing is chosen whose
output differs from the baseline's. A size may use those macros: TILExTILE, 4*TILE, or
1000/UNROLL, which rounds up. No file of arguments is changed.

examples:
  gpuarray tune axpy.cu axpy 1000000 2.5 x.npy zeros:1000000
  gpuarray tune matmul.cu matmul 512 a.npy b.npy zeros:512x512 \\\\
      --try TILE=8,16,32 --n 512x512 --block TILExTILE"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add_launch_options(parser, shape=str, count=str)
    group = parser.add_argument_group("tuning")
    group.add_argument(
        "--try",
        dest="tries",
        action="append",
        default=[],
        metavar="NAME=A,B,...",
        help="values for a macro; if repeated, every combination is built",
    )
    group.add_argument(
        "--tolerance",
        type=float,
        metavar="ERROR",
        help="the relative error allowed; inf compares and stores nothing (default: by type)",
    )
    group.add_argument("--max-block", type=int, metavar="THREADS", help="the largest block to try")
    group.add_argument("--no-store", action="store_true", help="do not keep the result")
    group.add_argument("--json", action="store_true", help="print JSON, and no table")
    group.add_argument("--plot", metavar="PATH", help="also save a chart: .png, .svg or .pdf")


def _value(word: str) -> int | str:
    """A number only if the compiler will get the same text from it."""
    with contextlib.suppress(ValueError):
        if str(int(word)) == word:
            return int(word)
    return word


def _choices(tries: list[str]) -> dict[str, list[int | str]]:
    choices = {}
    for word in tries:
        name, _, listed = word.partition("=")
        values = [value.strip() for value in listed.split(",")]
        if not name.isidentifier() or not all(values):
            raise ValueError(f"--try takes a macro and its values, as TILE=8,16,32; got {word!r}")
        if name in choices:
            raise ValueError(f"--try got {name} twice; give all its values in one list")
        choices[name] = list(map(_value, values))
    return choices


def _baseline(options: argparse.Namespace, choices: dict[str, list[int | str]]) -> ga.Program:
    macros = {name: values[0] for name, values in choices.items()}
    for define in list(options.defines):
        name, equals, value = define.partition("=")
        if name in macros:
            macros[name] = _value(value) if equals else 1
            options.defines.remove(define)
    return build(options, macros, context=options.device)


def _plotter(path: str) -> Callable[[ga.Tuning], None]:
    try:
        from . import plot
    except ImportError as problem:
        raise ValueError(f"--plot needs matplotlib: pip install matplotlib ({problem})") from None
    plot.check_format(path)
    check_writable("the plot", path)
    return lambda tuning: plot.save(tuning, path)


@contextlib.contextmanager
def _progress_bar(name: str) -> Iterator[Callable[[int, int], None]]:
    from tqdm import tqdm  # The other commands start sooner without it.

    # With disable=None, it shows on a terminal alone.
    with tqdm(desc=f"tuning {name}", unit="step", leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def execute(options: argparse.Namespace) -> Status:
    choices = _choices(options.tries)
    plot = None if options.plot is None else _plotter(options.plot)
    for size in ("n", "grid", "block"):
        if (word := getattr(options, size)) is not None:
            setattr(options, size, Formula(f"--{size}", word, choices))
    if options.shared != "0":
        options.shared = Formula("--shared", options.shared, choices).number
    else:
        options.shared = 0
    kernel = ga.Kernel(_baseline(options, choices), options.kernel, grid_stride=options.grid_stride)
    words = arguments.arranged(kernel.signature, options.args)
    values = arguments.values_of(kernel.signature, words)

    with _progress_bar(kernel.name) as progress:
        tuning = kernel.tune(
            *values,
            **launch_shape(options, kernel.signature, values),
            defines=choices,
            tolerance=options.tolerance,
            max_block=options.max_block,
            store=not options.no_store,
            progress=progress,
        )
    print(json.dumps(trials.report(tuning), indent=2) if options.json else trials.table(tuning))
    if plot:
        sys.stdout.flush()
        plot(tuning)
    return Status.SUCCESS
