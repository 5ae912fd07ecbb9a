"""A kernel's parameters as the compiler saw them, and the values that each accepts."""

from __future__ import annotations

import ctypes
import functools
import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._capi import abi
from .._capi.library import text
from .._capi.packing import PackingError, number_packer
from .._runtime.device import Device
from .._runtime.dtypes import TRIPLES, WIDEST_ALIGNMENT, is_bfloat16, is_struct, lanes_of
from .local import local
from .structs import Struct

_BYTES = (np.dtype("bool"), np.dtype("uint8"))
_ALIGN_HINT = "; np.dtype(..., align=True) lays fields out as C does"
NULL_BUFFER = ctypes.c_size_t(abi.GA_NULL_BUFFER).value


def described(value: object) -> str:
    if isinstance(value, numbers.Number | np.generic | str) or value is None:
        return f"{type(value).__name__} {value!s:.40}"
    if isinstance(value, local):
        return repr(value)
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        return f"an array of {value.dtype}"
    return f"a {type(value).__name__}"


@functools.lru_cache(256)
def _record_of(kind: type) -> np.dtype[Any]:
    """A ctypes struct as a record, or as plain bytes if it has a field that NumPy lacks."""
    try:
        return np.dtype(kind)
    except (TypeError, NotImplementedError):
        return np.dtype(("V", ctypes.sizeof(kind)))


def _with_eight_bits(number: float) -> float:
    """The nearest bfloat16. ml_dtypes before 0.7 rounds to a float first, and so twice."""
    if not math.isfinite(number):
        return number
    unit = 2.0 ** (max(math.frexp(number)[1], -125) - 8)
    return math.copysign(round(number / unit) * unit, number)


class Parameter:
    """One parameter of a kernel.

    `type` is its C type. `dtype` is that of the value, of one lane of a vector, or of what a
    pointer points to, and None for a struct or void. `writeable` means a pointer to non-const.
    `local` means OpenCL's `__local` pointer, which takes a `local`. A `ga::view` counts as a
    pointer, and has a `rank`, which for any other parameter is None.
    """

    _is_translated = False

    def __init__(self, kernel: str, index: int, param: abi.gpuparam) -> None:
        self.name, self.type = text(param.name), text(param.type)
        self.pointer = bool(param.flags & abi.GA_PARAM_POINTER)
        self.rank: int | None = param.rank if param.flags & abi.GA_PARAM_VIEW else None
        self.local = bool(param.flags & abi.GA_PARAM_LOCAL)
        self._untyped_word = bool(param.flags & abi.GA_PARAM_UNTYPED) and param.size == 8
        self.writeable = (
            self.pointer or self._untyped_word
        ) and not param.flags & abi.GA_PARAM_CONST
        self.dtype: np.dtype[Any] | None
        self.dtype, self.lanes = (None, 1) if self.local else lanes_of(param.typecode)
        element = self.type.removeprefix("ga::view<").removeprefix("const ")
        if triple := TRIPLES.get(element.removesuffix(" *").removesuffix(f", {self.rank}>")):
            self.dtype, self.lanes = triple
        self._layout = Struct(param) if param.struct_bytes else None
        # The types that were found to suit the struct. The quick paths take arrays of them.
        self._suited: set[np.dtype[Any]] = set()
        self._size: int = param.size
        self._offset: int = param.offset
        label = f" ({self.name})" if self.name else ""
        self._subject = f"{kernel}: argument {index}{label} is {self.type or 'of unknown type'}"

    def __str__(self) -> str:
        return f"{self.type}{'' if self.type.endswith(('*', '&')) else ' '}{self.name}".rstrip()

    def __repr__(self) -> str:
        return f"<Parameter {self}>"

    def _refusal(self, problem: str) -> str:
        return f"{self._subject}, {problem}"

    def _takes_buffer(self, value: object) -> bool:
        """Where the binary tells only a parameter's size, the value decides."""
        return self.pointer or (
            self._untyped_word
            and (value is None or (hasattr(value, "shape") and not np.isscalar(value)))
        )

    @property
    def _plain_number(self) -> np.dtype[Any] | None:
        """Its type, if it is a single real number of NumPy's own."""
        is_single = not self.pointer and self.lanes == 1
        return (
            self.dtype
            if is_single and self.dtype is not None and self.dtype.kind in "biuf"
            else None
        )

    @property
    def _alignment(self) -> int:
        """What a pointer's address must be a multiple of, as far as its type is known."""
        if self.dtype is None:
            return 1
        return (
            self.dtype.itemsize
            if self.lanes == 3
            else min(self.dtype.itemsize * self.lanes, WIDEST_ALIGNMENT)
        )

    def _check_elements(self, dtype: np.dtype[Any]) -> None:
        if self._layout:
            return self._check_struct_elements(self._layout, dtype)
        wanted = self.dtype
        if wanted is None or dtype == wanted or (wanted in _BYTES and dtype in _BYTES):
            return
        if self.lanes == 2 and dtype.kind == "c" and np.finfo(dtype).dtype == wanted:
            return
        if (
            self.lanes > 1
            and dtype.names
            and all(dtype[name].base == wanted for name in dtype.names)
            and dtype.itemsize // wanted.itemsize in (self.lanes, 4 if self.lanes == 3 else 0)
        ):
            return
        raise TypeError(self._refusal(f"which takes {wanted} elements, got an array of {dtype}"))

    def _check_struct_elements(self, layout: Struct, dtype: np.dtype[Any]) -> None:
        if dtype in self._suited:
            return
        if is_struct(dtype):
            self._check_record(layout, dtype)
        elif dtype != "uint8" and not layout.is_made_of(dtype):
            wanted = f"which takes records of {layout.size} bytes, or raw bytes as uint8"
            raise TypeError(self._refusal(f"{wanted}, got an array of {dtype}"))
        self._suited.add(dtype)

    def _check_record(self, layout: Struct, record: np.dtype[Any]) -> None:
        if record.itemsize != layout.size:
            has = "whose elements have" if self.pointer else "which has"
            problem = f"{has} {layout.size} bytes, got {record.itemsize}{_ALIGN_HINT}"
            raise TypeError(self._refusal(problem))
        if difference := layout.difference(record):
            raise TypeError(self._refusal(difference))

    def _is_padded_on(self, device: Device) -> bool:
        """Whether it is a vector of three in the room of four. A struct tells its own size."""
        is_opencl_c = device._pads_triples and not self._is_translated
        return self.lanes == 3 and is_opencl_c and not self._layout

    def _check_padding(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
        assert self.dtype is not None
        rows_of_three = not dtype.names and shape[-1:] == (3,)
        if rows_of_three or dtype.itemsize == 3 * self.dtype.itemsize:
            problem = "whose elements OpenCL pads to 4 numbers, got rows of 3; add a fourth"
            raise ValueError(self._refusal(problem))

    def _packed(self, value: Any) -> bytes:
        """The bytes of a parameter that is passed by value."""
        if self.local:
            if not isinstance(value, local):
                raise TypeError(self._refusal(f"which takes local(nbytes), got {described(value)}"))
            return bytes(ctypes.c_size_t(value.nbytes))
        if isinstance(value, np.ndarray) and not value.shape and not self._untyped_word:
            value = value[()]
        if self.dtype is None or (self.lanes > 1 and isinstance(value, np.void)):
            return self._struct(value)
        if self.lanes == 1:
            return self._number(value, self.dtype)
        if self.lanes == 2 and self.dtype.kind == "f" and isinstance(value, complex | np.complex64):
            value = value.real, value.imag
        if not isinstance(value, Sequence | np.ndarray) or len(value) != self.lanes:
            raise TypeError(self._refusal(f"which takes {self.lanes} numbers, got {value!r:.60}"))
        lanes = b"".join(self._number(lane, self.dtype) for lane in value)
        return lanes.ljust(self._size, b"\0")

    def _number(self, value: Any, dtype: np.dtype[Any]) -> bytes:
        kinds = {"f": numbers.Real, "c": numbers.Complex}.get(dtype.kind, numbers.Integral)
        if isinstance(value, np.bool_):
            value = bool(value)
        if is_bfloat16(dtype):
            return self._bfloat16(value, dtype)
        if not isinstance(value, kinds):
            if isinstance(value, np.generic) and is_bfloat16(value.dtype):
                return self._number(float(value), dtype)
            raise TypeError(self._refusal(f"got {described(value)}"))
        if dtype.kind == "c":
            part = np.finfo(dtype).dtype
            return self._number(value.real, part) + self._number(value.imag, part)
        try:
            if dtype.kind == "b" and value not in (0, 1):
                raise OverflowError
            return number_packer(dtype)(value)
        except (PackingError, OverflowError):
            raise ValueError(self._refusal(f"and {value!s:.40} does not fit in {dtype}")) from None

    def _bfloat16(self, value: Any, dtype: np.dtype[Any]) -> bytes:
        if isinstance(value, np.uint16):
            hint = "which may be a number or its bits; pass an int, or its .view(bfloat16)"
            raise TypeError(self._refusal(f"got {described(value)}, {hint}"))
        if type(value) is not float:
            value = np.frombuffer(self._number(value, np.dtype("float64"))).item()
        try:
            return number_packer(np.dtype("float32"))(_with_eight_bits(value))[2:]
        except OverflowError:
            raise ValueError(self._refusal(f"and {value!s:.40} does not fit in {dtype}")) from None

    def _struct(self, value: Any) -> bytes:
        if isinstance(value, np.generic) and not value.dtype.hasobject:
            dtype, raw = value.dtype, value.tobytes()
        elif isinstance(value, ctypes.Structure | ctypes.Union):
            dtype, raw = _record_of(type(value)), bytes(value)
        else:
            wanted = f"which takes a NumPy scalar of {self._size} bytes, such as a structured one"
            raise TypeError(self._refusal(f"{wanted}, got {described(value)}"))
        if dtype != (native := dtype.newbyteorder("=")):
            raw = np.frombuffer(raw, dtype).astype(native).tobytes()
        if len(raw) != self._size:
            raise TypeError(
                self._refusal(f"which has {self._size} bytes, got {len(raw)}{_ALIGN_HINT}")
            )
        if self._layout and dtype not in self._suited:
            if is_struct(dtype):
                self._check_record(self._layout, dtype)
            elif self._layout.number is None or not self._layout.is_made_of(dtype):
                wanted = "a struct, which takes a structured NumPy scalar"
                raise TypeError(self._refusal(f"{wanted}, got {described(value)}"))
            self._suited.add(dtype)
        return raw
