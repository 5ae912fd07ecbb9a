"""Checks values on their way to C, where ctypes would wrap a number or cut a string in silence."""

import ctypes
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np

Extent = SupportsIndex | Sequence[SupportsIndex]
Path = str | os.PathLike[str]

T = TypeVar("T")


def natural(value: Any, what: str, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, got {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{what} must be from 0 to {(1 << bits) - 1}, got {number}")
    return number


def extent(value: Extent, what: str) -> tuple[int, ...]:
    """One size or several, as a tuple."""
    sizes: Any = value
    if not isinstance(value, tuple | list) and getattr(value, "ndim", 0) == 0:
        sizes = (value,)
    return tuple([natural(size, what) for size in sizes])


def choice(value: str, choices: Mapping[str, T], what: str) -> T:
    if value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return choices[value]


def unmasked(value: T) -> T:
    """Refuses host data with masked elements, whose hidden values would count on the device."""
    if isinstance(value, list | tuple):
        if value and isinstance(value[0], list | tuple | np.ndarray):
            for row in value:
                unmasked(row)
    # The mask of a struct has a byte for each field.
    elif hasattr(value, "mask") and b"\1" in np.ma.getmask(cast("Any", value)).tobytes():
        raise TypeError("a device array has no mask; choose the values with .filled(value)")
    return value


def c_string(value: Path | bytes, what: str) -> bytes:
    if isinstance(value, str):
        encoded = value.encode(errors="surrogateescape")
    elif isinstance(value, bytes | os.PathLike):
        encoded = os.fsencode(value)
    else:
        raise TypeError(f"{what} must be a string, got {value!r}")
    if b"\0" in encoded:
        raise ValueError(f"{what} holds a NUL character, as UTF-16 does: {value!r:.80}")
    return encoded


def c_path(path: Path) -> bytes:
    return c_string(os.fsencode(path), "the path")


def c_strings(
    values: Iterable[Path | bytes], what: str, *, paths: bool = False
) -> ctypes.Array[ctypes.c_char_p]:
    """A list that ends with NULL. `paths` are encoded as the file system's names, not as UTF-8."""
    if isinstance(values, str | bytes):
        raise TypeError(f"{what} must be a list of strings, got the single string {values!r}")
    encoded = [
        c_string(os.fsencode(value) if paths else value, f"each of {what}") for value in values
    ]
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded)


def c_sizes(values: Sequence[int]) -> ctypes.Array[ctypes.c_size_t]:
    return (ctypes.c_size_t * len(values))(*values)
