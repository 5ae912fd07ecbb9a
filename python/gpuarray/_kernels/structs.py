"""Compares a NumPy type with a struct, as the compiler laid that out."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._capi import abi
from .._capi.library import text
from .._runtime.dtypes import is_bfloat16, is_struct, lanes_of


class _Field(NamedTuple):
    """`number` is the type of each number in it, or None if that is not known."""

    name: str
    offset: int
    size: int
    number: np.dtype[Any] | None

    def __str__(self) -> str:
        count = self.size // (self.number.itemsize if self.number is not None else 1)
        what = "bytes" if self.number is None else str(self.number)
        return f"{self.name} ({f'{count} ' if count != 1 else ''}{what} at byte {self.offset})"


def _number(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    if dtype.kind == "c":
        return np.dtype(f"f{dtype.itemsize // 2}")
    return None if is_struct(dtype) or dtype.kind == "S" else dtype.newbyteorder("=")


def _are_alike(one: np.dtype[Any] | None, other: np.dtype[Any] | None) -> bool:
    """An enum's signedness, and a char's, are the compiler's choice."""
    if one is None or other is None or one == other:
        return True
    return one.itemsize == other.itemsize and {one.kind, other.kind} <= set("biu")


def _fields_of(record: np.dtype[Any], prefix: str = "", start: int = 0) -> Iterator[_Field]:
    fields: Any = record.fields
    for name in record.names or ():
        dtype, offset = fields[name][:2]
        if dtype.names:
            yield from _fields_of(dtype, f"{prefix}{name}.", start + offset)
        else:
            yield _Field(prefix + name, start + offset, dtype.itemsize, _number(dtype.base))


class Struct:
    """Its size, and those of its fields that the compiler told."""

    def __init__(self, param: abi.gpuparam) -> None:
        self.size: int = param.struct_bytes
        self._fields: list[_Field] = []
        address = ctypes.cast(param.fields, ctypes.c_void_p).value
        while address:
            field = abi.gpufield.from_address(address)
            dtype, lanes = lanes_of(field.typecode)
            # OpenCL pads a vector of three with anything.
            number = None if dtype is None or lanes == 3 else _number(dtype)
            self._fields.append(_Field(text(field.name), field.offset, field.size, number))
            address = field.next

    @property
    def number(self) -> np.dtype[Any] | None:
        """The type of all its known numbers, if they have only one."""
        numbers = {field.number for field in self._fields if field.number is not None}
        return numbers.pop() if len(numbers) == 1 else None

    def is_made_of(self, dtype: np.dtype[Any]) -> bool:
        """Whether no field is known to be anything but such numbers."""
        number = _number(dtype)
        return (
            (dtype.kind in "biufc" or is_bfloat16(dtype))
            and self.size % dtype.itemsize == 0
            and all(_are_alike(field.number, number) for field in self._fields)
        )

    def difference(self, record: np.dtype[Any]) -> str | None:
        """The first way in which a record of the same size would be misread."""
        given = list(_fields_of(record))
        for field in self._fields if given else ():
            end = field.offset + field.size
            for other in given:
                if other.name == field.name and other.offset != field.offset:
                    return f"which has {field}, got a record with {other}"
            if field.number is None:
                continue
            inside = [f for f in given if f.offset < end and field.offset < f.offset + f.size]
            for other in inside:
                is_shifted = (other.offset - field.offset) % field.number.itemsize != 0
                if other.number is not None and (
                    is_shifted or not _are_alike(field.number, other.number)
                ):
                    return f"which has {field}, got a record with {other}"
            covered = sum(min(end, f.offset + f.size) - max(field.offset, f.offset) for f in inside)
            if covered < field.size:
                return f"which has {field}, got a record with padding there"
        return None
