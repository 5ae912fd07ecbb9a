"""`gpuarray run`."""

from __future__ import annotations

import argparse
import os
import statistics
from typing import Any

import numpy as np

import gpuarray as ga

from . import arguments
from .launch_options import add_launch_options, launch_shape
from .outputs import check_writable
from .sizes import shape_text
from .source import add_source_options, build
from .status import Status
from .values import HELP

DESCRIPTION = f"""Run a kernel on numbers and .npy files, save its outputs, and print its time.

{HELP}

Each array that is not const is saved as NAME.out.npy in the working directory, where NAME
is its parameter. An input is overwritten only if --save names it.

example:
  gpuarray run axpy.cu axpy 1000 2.5 x.npy zeros:1000 --save y=result.npy"""


def add_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add_launch_options(parser)
    parser.add_argument(
        "--save",
        action="append",
        default=[],
        metavar="NAME=PATH",
        help="where the output NAME goes; may be repeated",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="test each access of the kernel, and name the line of a bad one",
    )
    parser.add_argument(
        "--repeat",
        type=int,
        default=1,
        metavar="COUNT",
        help="run COUNT times, each on the same inputs, and print the median time",
    )


def _destinations(signature: ga.Signature, words: list[str], saves: list[str]) -> dict[int, str]:
    """The file for each output, by position."""
    outputs = {
        parameter.name or f"arg{index}": index
        for index, parameter in enumerate(signature.parameters)
        if parameter.writeable and words[index] != "null"
    }
    chosen = dict(save.partition("=")[::2] for save in saves)
    if len(chosen) < len(saves):
        raise ValueError("--save names one output twice")
    for name, path in chosen.items():
        if name not in outputs or not path:
            raise ValueError(f"--save takes NAME=PATH, and the outputs are: {', '.join(outputs)}")
    paths = {name: chosen.get(name, f"{name}.out.npy") for name in outputs}
    inputs = [word for word in words if os.path.exists(word)]
    for name, path in paths.items():
        exists = os.path.exists(path)
        if name not in chosen and exists and any(os.path.samefile(path, word) for word in inputs):
            raise ValueError(f"{path} is an input; say where {name} goes with --save {name}=PATH")
        check_writable(name, path)
    if len({os.path.realpath(path) for path in paths.values()}) < len(paths):
        raise ValueError("two outputs would be saved in one file")
    return {outputs[name]: path for name, path in paths.items()}


def _timed_run(
    kernel: ga.Kernel, values: list[Any], shape: dict[str, Any]
) -> tuple[float, list[Any]]:
    placed = list(values)
    for index, parameter in enumerate(kernel.signature.parameters):
        if parameter.pointer and values[index] is not None:
            placed[index] = ga.asarray(values[index], context=kernel.context)
    launch, stream = kernel.bind(*placed, **shape), kernel.program.stream
    start = stream.record()
    launch()
    return stream.record().seconds_since(start), placed


def execute(options: argparse.Namespace) -> Status:
    if options.repeat < 1:
        raise ValueError(f"--repeat must be at least 1, got {options.repeat}")
    context = ga.Context(options.device, check=True) if options.check else options.device
    program = build(options, context=context)
    kernel = ga.Kernel(program, options.kernel, grid_stride=options.grid_stride)
    words = arguments.arranged(kernel.signature, options.args)
    values = arguments.values_of(kernel.signature, words)
    destinations = _destinations(kernel.signature, words, options.save)
    shape = launch_shape(options, kernel.signature, values)

    times = []
    for _ in range(options.repeat):
        seconds, placed = _timed_run(kernel, values, shape)
        times.append(seconds)
    if len(values) > len(kernel.signature.parameters):
        shape["shared"] = values[-1].nbytes
    grid, block = map(shape_text, kernel.schedule(**shape))
    runs = f"median of {len(times)} runs" if options.repeat > 1 else "first run"
    print(
        f"{kernel.name} on {kernel.context.device.id}: {statistics.median(times) * 1e3:.3f} ms "
        f"({runs}; grid {grid}, block {block})"
    )
    for index, path in destinations.items():
        result = placed[index].numpy()
        with open(path, "wb") as file:
            np.save(file, result)
        print(f"saved {path}: {result.shape} of {result.dtype}")
    return Status.SUCCESS
