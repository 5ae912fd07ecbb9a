"""A kernel's arguments and launch shape, as they are written on the command line."""

from __future__ import annotations

import argparse
import os
import re
import tokenize
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import gpuarray as ga

from .dimensions import further_index
from .sizes import shape

HELP = """Give one ARG for each parameter, in order or as NAME=ARG:
  2.5, -3, 0x10, true   a number; 1,2,3,4 is a vector
  x.npy                 an array from numpy.save, or for a struct, its one element
  zeros:1000            a new array of the parameter's type; also zeros:480x640
  local:4096            bytes for a __local pointer
  null                  a null pointer"""

_TRUTHS = {"true": 1, "false": 0}


def parsed(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    """argparse takes -1e-3 and -1,2 for options, but no word that starts with a space."""
    given = {f" {word}": word for word in words if re.match(r"-(\.?\d|inf|nan)", word)}
    options = parser.parse_intermixed_args([f" {w}" if f" {w}" in given else w for w in words])

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(restored, value))
        return given.get(value, value) if isinstance(value, str) else value

    return argparse.Namespace(**{name: restored(value) for name, value in vars(options).items()})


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


def _parameters(signature: ga.Signature, count: int) -> tuple[ga.Parameter, ...]:
    """With a last __local one, if there is an argument for it."""
    if signature.last_local and count > len(signature.parameters):
        return (*signature.parameters, signature.last_local)
    return signature.parameters


def arranged(signature: ga.Signature, words: list[str]) -> list[str]:
    """One word for each parameter. Those with no name fill the parameters that are left."""
    names = [parameter.name for parameter in _parameters(signature, len(words))]
    named: dict[str, str] = {}
    unnamed = []
    for word in words:
        name, equals, value = word.partition("=")
        if not (equals and name.isidentifier()) or (name not in names and os.path.exists(word)):
            unnamed.append(word)
        elif name not in names:
            raise ValueError(f"{signature} has no parameter {name!r}")
        elif name in named:
            raise ValueError(f"{signature} got {name!r} twice")
        else:
            named[name] = value
    if len(words) != len(names):
        raise ValueError(f"{signature} takes {len(names)} arguments, got {len(words)}")
    rest = iter(unnamed)
    return [named[name] if name in named else next(rest) for name in names]


def values_of(signature: ga.Signature, words: list[str]) -> list[Any]:
    return list(map(_value, _parameters(signature, len(words)), words))


def _value(parameter: ga.Parameter, word: str) -> Any:
    if parameter.local:
        if not re.fullmatch(r"local:0*[1-9][0-9]*", word):
            raise ValueError(f"`{parameter}` takes its bytes, as local:4096, got {word!r}")
        return ga.local(int(word.removeprefix("local:")))
    if parameter.pointer and word == "null":
        return None
    if parameter.pointer and word.startswith("zeros:"):
        return _zeros(parameter, word)
    if parameter.pointer:
        return _loaded(parameter, word)
    if parameter.dtype is None or word.lower().endswith(".npy"):
        array = _loaded(parameter, word)
        return array.reshape(-1)[0] if array.size == 1 else array
    lanes = word.split(",") if parameter.lanes > 1 else [word]
    kind = "f" if parameter.dtype.name == "bfloat16" else parameter.dtype.kind
    try:
        numbers = [_number(lane, kind) for lane in lanes]
    except ValueError:
        wanted = "a number such as 2.5, within its range" if kind in "fc" else "a whole number"
        raise ValueError(f"`{parameter}` takes {wanted}, got {word!r}") from None
    return numbers if parameter.lanes > 1 else numbers[0]


def _number(word: str, kind: str) -> complex:
    if kind in "fc":
        number = float(word) if kind == "f" else complex(word)
        if np.isinf(number) and "inf" not in word.lower():
            raise ValueError
        return number
    if word.lower() in _TRUTHS:
        return _TRUTHS[word.lower()]
    return int(word, 16 if "x" in word.lower() else 10)


def _zeros(parameter: ga.Parameter, word: str) -> Any:
    # Vectors of three are padded on OpenCL, and not on CUDA.
    if parameter.dtype is None or parameter.lanes == 3:
        raise ValueError(f"the elements of `{parameter}` have no known size; give a .npy file")
    try:
        sizes = shape(word.removeprefix("zeros:"))
    except argparse.ArgumentTypeError as problem:
        raise ValueError(f"`{parameter}`: {problem}") from None
    return np.zeros((*sizes, parameter.lanes) if parameter.lanes > 1 else sizes, parameter.dtype)


def _loaded(parameter: ga.Parameter, path: str) -> Any:
    try:
        with open(path, "rb") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        # A file has no name for bfloat16, and holds it as plain bytes.
        is_bfloat16 = parameter.dtype is not None and parameter.dtype.name == "bfloat16"
        return array.view(parameter.dtype) if is_bfloat16 and array.dtype == "V2" else array
    except OSError as problem:
        reason = problem.strerror or str(problem)
    except (ValueError, SyntaxError, MemoryError, tokenize.TokenError) as problem:
        reason = f"it is not a whole .npy file of numbers, as numpy.save writes ({problem})"
    raise ValueError(f"`{parameter}` takes a .npy file, and {path!r} cannot be read: {reason}")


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


def check_writable(what: str, path: str) -> None:
    """Checked first, so that no run is wasted."""
    place = path if os.path.exists(path) else (os.path.dirname(path) or ".") + "/"
    if os.path.isdir(path) or not os.access(place, os.W_OK):
        raise ValueError(f"{what} cannot be saved as {path}: it is not a file that can be written")
