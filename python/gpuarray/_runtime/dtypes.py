"""NumPy's types and the library's type codes."""

from __future__ import annotations

import ctypes
import functools
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._capi.library import error, unchecked

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_NAMES = {"BOOL": "?", "BYTE": "i1", "UBYTE": "u1", "SHORT": "i2", "USHORT": "u2", "INT": "i4"}
_NAMES |= {"UINT": "u4", "LONG": "i8", "ULONG": "u8", "FLOAT": "f4", "DOUBLE": "f8"}
_NAMES |= {"CFLOAT": "c8", "CDOUBLE": "c16", "HALF": "f2"}
_STORED: dict[int, str] = {getattr(abi, f"GA_{name}"): dtype for name, dtype in _NAMES.items()}
SCALARS: dict[int, np.dtype[Any]] = {
    code: np.dtype(name)
    for code, name in (_STORED | {abi.GA_SIZE: "u8", abi.GA_SSIZE: "i8"}).items()
}
_CODES = {SCALARS[code]: code for code in _STORED}
_BY_IDENTITY = {id(dtype): dtype for dtype in _CODES}
_C_NAMES = "byte ubyte short ushort int uint long ulong float double cfloat cdouble float"
_VARIABLE_TYPES = dict(
    zip(_CODES, ("bool", *(f"ga_{name}" for name in _C_NAMES.split())), strict=True)
)

WIDEST_ALIGNMENT = 16
VECTORS: dict[int, tuple[np.dtype[Any], int]] = {
    code: (np.dtype(lane), lanes)
    for name, lane in _NAMES.items()
    for lanes in (2, 3, 4, 8, 16)
    if (code := getattr(abi, f"GA_{name}{lanes}", None))
}
# These have no type code, so they are known by name.
TRIPLES: dict[str, tuple[np.dtype[Any], int]] = {
    name: (np.dtype(lane), 3) for name, lane in (("float3", "f4"), ("double3", "f8"))
}


@functools.cache
def bfloat16() -> np.dtype[Any]:
    import ml_dtypes  # It is slow to import, and few programs need it.

    dtype: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return dtype


def is_bfloat16(dtype: np.dtype[Any]) -> bool:
    return dtype.type.__name__ == "bfloat16"


def is_struct(dtype: np.dtype[Any]) -> bool:
    """Or plain bytes."""
    return kind_of(dtype) == "V"


def kind_of(dtype: np.dtype[Any]) -> str:
    """NumPy's letter, which for bfloat16 is that of a struct."""
    return "f" if is_bfloat16(dtype) else dtype.kind


class _Dtypes(dict[int, "np.dtype[Any]"]):
    def __missing__(self, code: int) -> np.dtype[Any]:
        if code != abi.GA_BFLOAT16:
            raise KeyError(code)
        return bfloat16()


DTYPES = _Dtypes(SCALARS)
"""The type of each code that an operation can give."""


def lanes_of(code: int) -> tuple[np.dtype[Any] | None, int]:
    """The type of a code, or of its vector's lanes, and their number."""
    if code in (abi.GA_BFLOAT16, abi.GA_BFLOAT16X2):
        return bfloat16(), 1 if code == abi.GA_BFLOAT16 else 2
    return VECTORS.get(code, (SCALARS.get(code), 1))


def named(dtype: DTypeLike | None) -> Any:
    """NumPy knows the name "bfloat16" only once ml_dtypes is imported."""
    return bfloat16() if isinstance(dtype, str) and dtype == "bfloat16" else dtype


def device_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    """The type as a device stores it: in native byte order, and one object for equal numbers."""
    if (known := _BY_IDENTITY.get(id(dtype))) is not None:
        return known
    native: np.dtype[Any] = np.dtype(named(dtype)).newbyteorder("=")
    if native in _CODES:
        return SCALARS[_CODES[native]]
    if is_bfloat16(native):
        return bfloat16()
    if native.kind != "V" or native.hasobject or native.shape or not native.itemsize:
        raise TypeError(f"a device array holds numbers or structs of them, not {np.dtype(dtype)}")
    return native


def check_cast(source: np.dtype[Any], wanted: np.dtype[Any], casting: Any = "unsafe") -> None:
    """The library cannot tell: to it, all structs of one size and alignment are one type."""
    if source == wanted:
        return
    if is_struct(source) or is_struct(wanted):
        raise TypeError(f"cannot cast {source} to {wanted}: a struct has no casts on the device")
    is_rounded = casting == "same_kind" and kind_of(source) == kind_of(wanted)
    if not is_rounded and not np.can_cast(source, wanted, casting):
        raise TypeError(f"cannot cast {source} to {wanted} by the rule {casting!r}")
    if source.kind == "c" and wanted.kind not in "bc":
        warnings.warn("the cast drops imaginary parts", np.exceptions.ComplexWarning, 3)


def variable_type(dtype: np.dtype[Any]) -> str:
    """The type of a number in an expression, where a half is a float."""
    return "ga_float" if is_bfloat16(dtype) else _VARIABLE_TYPES[dtype]


@functools.cache
def _struct_code(size: int, alignment: int) -> int:
    libc = ctypes.CDLL(None)
    libc.calloc.restype = libc.strdup.restype = ctypes.c_void_p
    # The library keeps the pointer, and outlives every Python object.
    entry = abi.gpuarray_type.from_address(libc.calloc(1, ctypes.sizeof(abi.gpuarray_type)))
    entry.cluda_name, entry.size, entry.align = libc.strdup(b"ga_struct%d" % size), size, alignment
    failure = ctypes.c_int()
    code: int = unchecked.gpuarray_register_type(ctypes.byref(entry), ctypes.byref(failure))
    if code < 0:
        raise error(failure.value)
    return code


def typecode(dtype: np.dtype[Any]) -> int:
    """The code of a `device_dtype`."""
    if dtype in _CODES:
        return _CODES[dtype]
    return abi.GA_BFLOAT16 if is_bfloat16(dtype) else _struct_code(dtype.itemsize, dtype.alignment)
