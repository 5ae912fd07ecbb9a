"""Functions that take operands from anywhere: device arrays, host arrays and numbers."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

from .array import Array
from .creation import asarray
from .operands import WEAK, checked, first_array


def with_an_array(operands: Sequence[Any], out: Any = None) -> tuple[Array, Sequence[Any]]:
    """An array among them or, where none is one, the first that can be without changing a type."""
    if (owner := first_array((*operands, out))) is not None:
        return owner, operands
    values = list(map(checked, operands))
    strong = next((k for k, each in enumerate(values) if each.__class__ not in WEAK), 0)
    values[strong] = asarray(values[strong])
    return values[strong], values


def apply(name: str, operands: Sequence[Any], out: Array | None = None) -> Array:
    """An operation of the library's table, on the device of the arrays among the operands."""
    owner, operands = with_an_array(operands, out)
    return owner._apply(name, operands, out)


@functools.cache
def fused(function: Callable[..., Array]) -> Callable[..., Array]:
    """For the package's own compositions, which then need no array for the steps between."""
    return cast("Callable[..., Array]", sys.modules["gpuarray"].fuse(function))


class Ufunc:
    """An elementwise operation, by NumPy's name for it."""

    def __init__(self, name: str, nin: int) -> None:
        self.__name__, self.nin = name, nin
        self.__doc__ = f"{name} of each element, on the device. Of its options, it takes `out`."

    def __repr__(self) -> str:
        return f"<gpuarray.{self.__name__}>"

    def __call__(self, *operands: Any, out: Any = None) -> Array:
        if out is None and len(operands) == self.nin + 1:
            operands, out = operands[:-1], operands[-1]
        elif isinstance(out, tuple) and len(out) == 1:
            out = out[0]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__} takes {self.nin} operands, got {len(operands)}")
        return apply(self.__name__, operands, out)
