"""Packs values into the bytes of a C struct in one call."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Place = tuple[int, "np.dtype[Any]"]
PackingError = struct.error


def raw(size: int) -> np.dtype[Any]:
    """The type of a place that takes bytes."""
    return np.dtype(("V", size))


def _code(dtype: np.dtype[Any]) -> str:
    if dtype.kind == "V":
        return f"{dtype.itemsize}s"
    # NumPy's letters are the struct module's, but that takes a long for four bytes.
    return {"l": "q", "L": "Q"}.get(dtype.char, dtype.char)


def packer(places: Iterable[Place], size: int) -> Callable[..., bytes]:
    """Takes a value for each place, an offset and a type, in rising order. The rest is zeros."""
    codes, end = "=", 0
    for offset, dtype in places:
        codes += f"{offset - end}x{_code(dtype)}"
        end = offset + dtype.itemsize
    return struct.Struct(f"{codes}{size - end}x").pack


@functools.cache
def number_packer(dtype: np.dtype[Any]) -> Callable[..., bytes]:
    return packer([(0, dtype)], dtype.itemsize)


def place_of(kind: Any, field: str, start: int = 0) -> Place:
    """Of a ctypes struct at `start`: a number, or the first of an array of them."""
    return start + getattr(kind, field).offset, np.dtype(dict(kind._fields_)[field]).base
