"""The value that a word of the command line stands for."""

from __future__ import annotations

import argparse
import re
import tokenize
from typing import Any

import numpy as np

import gpuarray as ga

from .sizes import shape

HELP = """Give one ARG for each parameter, in order or as NAME=ARG:
  2.5, -3, 0x10, true   a number; 1,2,3,4 is a vector
  x.npy                 an array from numpy.save, or for a struct, its one element
  zeros:1000            a new array of the parameter's type; also zeros:480x640
  local:4096            bytes for a __local pointer
  null                  a null pointer"""

_TRUTHS = {"true": 1, "false": 0}


def value_of(parameter: ga.Parameter, word: str) -> Any:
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
