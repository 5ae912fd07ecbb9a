"""The options that name a kernel and shape its launch."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

import gpuarray as ga

from .dimensions import further_index
from .sizes import shape


def add_launch_options(
    parser: argparse.ArgumentParser,
    shape: Callable[[str], Any] = shape,
    count: Callable[[str], Any] = int,
) -> None:
    """`shape` and `count` read the sizes."""
    parser.add_argument("kernel", metavar="KERNEL", help="the kernel's name")
    parser.add_argument("args", metavar="ARG", nargs="*", default=[], help="its arguments")
    group = parser.add_argument_group("launching")
    group.add_argument(
        "--n", type=shape, help="threads, as 1000 or 640x480 (default: the largest array's size)"
    )
    group.add_argument("--grid", type=shape, help="blocks (default: enough for N)")
    group.add_argument("--block", type=shape, help="threads per block (default: chosen)")
    group.add_argument(
        "--shared", type=count, default="0", metavar="BYTES", help="dynamic shared memory"
    )
    group.add_argument(
        "--grid-stride", action="store_true", help="the kernel loops, so fewer threads will do"
    )
    group.add_argument("--device", help="an id from `gpuarray devices` (default: the best)")


def launch_shape(
    options: argparse.Namespace, signature: ga.Signature, values: list[Any]
) -> dict[str, Any]:
    """The keywords of the launch."""
    sizes = [
        value.size // (4 if parameter.lanes == 3 and value.shape[-1:] == (4,) else parameter.lanes)
        for parameter, value in zip(signature.parameters, values, strict=False)
        if isinstance(value, np.ndarray)
    ]
    n = options.n or max(sizes, default=None)
    if n is None and not (options.grid and options.block):
        raise ValueError("the kernel has no array to take a size from; give --n")
    is_guess = not options.n and not options.grid
    if is_guess and (index := further_index(options.file, options.folders, options.kernel)):
        raise ValueError(
            f"the kernel uses {index}, so an array's size does not tell its threads; "
            "give --n, as in --n 640x480"
        )
    return {"n": n or 0, "grid": options.grid, "block": options.block, "shared": options.shared}
