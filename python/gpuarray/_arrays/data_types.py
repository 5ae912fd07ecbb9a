"""The array API's types, and its questions about them and about devices."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._runtime.context import Context, ContextLike, as_context, default_context
from .._runtime.device import devices
from .._runtime.dtypes import device_dtype, is_bfloat16
from .array import Array
from .calls import result_dtype
from .creation import as_array, asarray
from .operands import WEAK

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "__array_namespace_info__",
    "astype",
    "bool",
    "can_cast",
    "complex64",
    "complex128",
    "finfo",
    "float16",
    "float32",
    "float64",
    "iinfo",
    "int8",
    "int16",
    "int32",
    "int64",
    "isdtype",
    "result_type",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]  # fmt: skip

bool = np.dtype("bool")
int8, int16, int32, int64 = map(np.dtype, ("int8", "int16", "int32", "int64"))
uint8, uint16, uint32, uint64 = map(np.dtype, ("uint8", "uint16", "uint32", "uint64"))
float16, float32, float64 = map(np.dtype, ("float16", "float32", "float64"))
complex64, complex128 = map(np.dtype, ("complex64", "complex128"))

_SINGLE = bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, complex64
_DOUBLE = float64, complex128


def _type_of(value: Any) -> np.dtype[Any]:
    is_value = isinstance(value, Array | np.ndarray | np.generic)
    return device_dtype(
        value.dtype if is_value else bool if value.__class__ is builtins.bool else value
    )


def astype(
    x: Any, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: ContextLike = None
) -> Array:
    """The elements as another type, and perhaps in another context."""
    x = as_array(x)
    moved = x if device is None or as_context(device) is x.context else asarray(x, device=device)
    return moved.astype(dtype, copy=copy and moved is x)


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The type that arrays, types and Python's numbers meet in."""
    operands = [each if each.__class__ in WEAK else _type_of(each) for each in arrays_and_dtypes]
    return result_dtype(None, operands)


def can_cast(from_: Any, to: DTypeLike, /, casting: Any = "safe") -> builtins.bool:
    """Whether a type, or an array's, casts to another by one of NumPy's rules."""
    return np.can_cast(_type_of(from_), device_dtype(to), casting)


def isdtype(dtype: Any, kind: Any) -> builtins.bool:
    """Whether a type is `kind`: a type, a name such as "real floating", or one of a tuple."""
    kinds = kind if isinstance(kind, tuple) else (kind,)
    if isinstance(dtype, np.dtype) and is_bfloat16(dtype):
        return any(
            np.isdtype(float32, each) if isinstance(each, str) else each == dtype for each in kinds
        )
    return np.isdtype(dtype, kinds)


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: np.dtype[Any]


def finfo(type: Any, /) -> FloatInfo:
    """The limits of a real type, or of a complex type's parts, as Python's numbers."""
    dtype, limits_of = _type_of(type), np.finfo
    if is_bfloat16(dtype):
        from ml_dtypes import finfo as limits_of  # type: ignore[assignment]
    limits = limits_of(dtype)
    numbers = limits.eps, limits.max, limits.min, limits.smallest_normal
    eps, highest, lowest, smallest = map(float, numbers)
    return FloatInfo(limits.bits, eps, highest, lowest, smallest, limits.dtype)


def iinfo(type: Any, /) -> np.iinfo[Any]:
    """The limits of an integer type."""
    return np.iinfo(_type_of(type))


class __array_namespace_info__:
    """What the array API can ask of the library. Its devices are contexts."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Context:
        return default_context()

    def devices(self) -> tuple[Context, ...]:
        return tuple(map(default_context, devices()))

    def default_dtypes(self, *, device: ContextLike = None) -> dict[str, np.dtype[Any]]:
        as_context(device)
        inexact = {"real floating": float64, "complex floating": complex128}
        return inexact | {"integral": int64, "indexing": int64}

    def dtypes(self, *, device: ContextLike = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        has_doubles = as_context(device).device.properties["double_precision"]
        offered = (*_SINGLE, *_DOUBLE) if has_doubles else _SINGLE
        return {each.name: each for each in offered if kind is None or isdtype(each, kind)}
