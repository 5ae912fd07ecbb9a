"""What an operation takes: arrays, and numbers as the library's gpuoperand."""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeGuard, cast

import numpy as np

from .._capi import abi
from .._capi.packing import packer, place_of
from .._capi.values import unmasked
from .._runtime.dtypes import device_dtype, is_struct, typecode

if TYPE_CHECKING:
    from .array import Array

WEAK = (int, float, complex)
"""Python's numbers, which take the type of the arrays that they meet."""

_SIZE = ctypes.sizeof(abi.gpuoperand)
_NUMBER = [
    place_of(abi.gpuoperand, name) for name in ["typecode", "weak", "integer", "real", "imag"]
]
_pack_number = packer(_NUMBER, _SIZE)


class ArrayBase:
    """Lets the modules that Array is made of know an Array."""

    __slots__ = ()


def is_array(value: object) -> TypeGuard[Array]:
    return isinstance(value, ArrayBase)


def first_array(values: Sequence[object]) -> Array | None:
    for value in values:
        if isinstance(value, ArrayBase):
            return cast("Array", value)
    return None


def is_operand(value: object) -> bool:
    """Also what `checked` refuses, such as a Fraction, for which `==` would else be False."""
    if isinstance(value, (ArrayBase, *WEAK, np.ndarray, np.generic, Number)):
        return True
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def _has_own_arithmetic(value: object) -> bool:
    """As a matrix has, whose `*` is another product, or an array with units."""
    return isinstance(value, np.ndarray) and (
        isinstance(value, np.matrix)
        or type(value).__array_ufunc__ is not np.ndarray.__array_ufunc__
    )


def checked(value: Any) -> Any:
    """An Array, one of Python's numbers, a NumPy scalar, or a NumPy array with dimensions."""
    if value.__class__ in WEAK or isinstance(value, ArrayBase):
        return value
    if not is_operand(value) or _has_own_arithmetic(value):
        raise TypeError(
            f"an operand is a number or an array, got {type(value).__name__}; see asarray"
        )
    host = np.asarray(unmasked(value))
    if is_struct(device_dtype(host.dtype)):
        raise TypeError(f"there is no arithmetic on {host.dtype}")
    return host if host.ndim else host[()]


def _packed_integer(code: int, weak: bool, value: int) -> bytes:
    return _pack_number(code, weak, value - (value >> 63 > 0) * (1 << 64), 0, 0)


def packed_number(value: Any) -> bytes:
    """The gpuoperand of one of Python's numbers, or of a NumPy scalar."""
    kind = value.__class__
    if kind is float:
        return _pack_number(abi.GA_DOUBLE, True, 0, value, 0)
    if kind is complex:
        return _pack_number(abi.GA_CDOUBLE, True, 0, value.real, value.imag)
    if kind is int:
        if -(1 << 63) <= value < 1 << 63:
            return _pack_number(abi.GA_LONG, True, value, 0, 0)
        if 0 <= value < 1 << 64:
            return _packed_integer(abi.GA_ULONG, True, value)
        size = float(abs(value)) if abs(value) <= sys.float_info.max else math.inf
        return _pack_number(abi.GA_LONGLONG, True, 0, size if value > 0 else -size, 0)
    dtype = device_dtype(kind)
    if dtype.kind in "biu":
        return _packed_integer(typecode(dtype), False, int(value))
    number = complex(value)
    return _pack_number(typecode(dtype), False, 0, number.real, number.imag)


def packed_type(dtype: np.dtype[Any]) -> bytes:
    """A gpuoperand that only stands for an array's type."""
    return _pack_number(typecode(dtype), False, 0, 0, 0)


def check_output(out: object) -> Array:
    if not is_array(out):
        raise TypeError(f"an output must be a device array, got {type(out).__name__}")
    out._require_writeable()
    return out


def check_shape(out: object, shape: tuple[int, ...]) -> Array:
    array = check_output(out)
    if array.shape != shape:
        raise ValueError(f"the output has the shape {array.shape}, and the result {shape}")
    return array
