"""Builds and calls the library's generated kernels."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from .._capi import abi
from .._capi.errors import CompileError
from .._capi.handles import ArrayHandle, ElementwiseHandle
from .._capi.library import error, lib, text, unchecked
from .._capi.values import c_string, unmasked
from .._runtime.dtypes import device_dtype, is_bfloat16, typecode
from . import array as _array

if TYPE_CHECKING:
    from .._runtime.context import Context
    from .array import Array

Handle = TypeVar("Handle", bound=ctypes.c_void_p)

WEAK = (int, float, complex)
"""Python's numbers, which take the type of the arrays that they meet."""

_CALL_FLAGS = abi.GE_BROADCAST | abi.GE_PADSHAPE | abi.GE_ALLOCATE
_pack_three = struct.Struct("3P").pack


class Variable(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    flags: int


def declarations(variables: Sequence[Variable]) -> ctypes.Array[abi.gpuelemwise_arg]:
    entries = [
        abi.gpuelemwise_arg(c_string(name, "a name"), typecode(dtype), flags)
        for name, dtype, flags in variables
    ]
    return (abi.gpuelemwise_arg * len(entries))(*entries)


def built(kind: type[Handle], function: Callable[..., int], *args: object) -> Handle:
    """Calls an `unchecked` function that compiles, and whose first parameter receives a handle."""
    handle = kind()
    code = function(ctypes.byref(handle), *args)
    if code == abi.GA_IMPL_ERROR:
        raise CompileError(text(lib.gpucontext_error(None, code)))
    if code:
        raise error(code)
    return handle


def addresses(values: Sequence[Any]) -> bytes:
    """A C list of the addresses of ctypes objects, which the caller keeps alive."""
    return struct.pack(f"{len(values)}P", *map(ctypes.addressof, values))


def c_value(operand: Any, dtype: np.dtype[Any]) -> Any:
    """An Array's struct, or a number as a `dtype`."""
    if isinstance(operand, _array.Array):
        return operand._handle
    return (ctypes.c_char * dtype.itemsize).from_buffer_copy(np.array(operand, dtype).data)


def is_operand(value: object) -> bool:
    """Also what `as_operand` refuses, such as a Fraction, for which `==` would else be False."""
    if isinstance(value, (_array.Array, *WEAK, np.ndarray, np.generic, Number)):
        return True
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))


def context_of(values: Sequence[object]) -> Context | None:
    return next((value.context for value in values if isinstance(value, _array.Array)), None)


def _has_own_arithmetic(value: object) -> bool:
    """As a matrix has, whose `*` is another product, or an array with units."""
    return isinstance(value, np.ndarray) and (
        isinstance(value, np.matrix)
        or type(value).__array_ufunc__ is not np.ndarray.__array_ufunc__
    )


def as_operand(value: Any, context: Context) -> Any:
    """An Array, a NumPy scalar or one of Python's numbers. An array on the host is copied in."""
    if type(value) in WEAK:
        return value
    if not is_operand(value) or _has_own_arithmetic(value):
        raise TypeError(
            f"an operand is a number or an array, got {type(value).__name__}; see asarray"
        )
    operand = value if isinstance(value, _array.Array) else np.asarray(unmasked(value))
    if device_dtype(operand.dtype).kind == "V":
        raise TypeError(f"there is no arithmetic on {operand.dtype}")
    if isinstance(operand, _array.Array):
        return operand
    return _array.uploaded(operand, context) if operand.ndim else operand[()]


def check_output(out: object, operands: Sequence[Any] = ()) -> Array:
    if not isinstance(out, _array.Array):
        raise TypeError(f"an output must be a device array, got {type(out).__name__}")
    if is_bfloat16(out.dtype):
        raise TypeError("there is no arithmetic on bfloat16; assign the result to the array")
    out._require_writeable()
    for operand in operands:
        if getattr(operand, "ndim", 0) > out.ndim:
            raise ValueError(
                f"an output of shape {out.shape} cannot hold the shape {operand.shape}"
            )
    return out


class Expression:
    """Statements on the variables, of which the inputs come first."""

    def __init__(
        self, context: Context, variables: Sequence[Variable], statements: str, preamble: str = ""
    ) -> None:
        source = c_string(preamble, "the preamble"), c_string(statements, "the operation")
        self.handle = built(
            ElementwiseHandle,
            unchecked.GpuElemwise_build,
            context._handle,
            *source,
            len(variables),
            declarations(variables),
            abi.GE_CONVERT_F16,
        )
        self.inputs = [dtype for _, dtype, flags in variables if not flags & abi.GE_WRITE]
        self.outputs = [dtype for _, dtype, flags in variables if flags & abi.GE_WRITE]

    def __call__(
        self, context: Context, operands: Sequence[Any], outs: Sequence[Array | None]
    ) -> Any:
        """Runs it, and gives its output or a tuple of them. Those that are None are made."""
        values = list(map(c_value, operands, self.inputs))
        handles = [ArrayHandle() if out is None else out._handle for out in outs]
        lib.GpuElemwise_call(self.handle, addresses(values + handles), _CALL_FLAGS)
        results = [
            _array.Array(handle, dtype, context) if out is None else out
            for out, handle, dtype in zip(outs, handles, self.outputs, strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def of_two(self, a: Array, b: Any) -> Array:
        """The same for an array, a `c_value` and one new output, in a fraction of the time."""
        made, place = ArrayHandle(), ctypes.addressof
        args = _pack_three(place(a._handle), place(b), place(made))
        if code := unchecked.GpuElemwise_call(self.handle, args, _CALL_FLAGS):
            raise error(code)
        return _array.Array(made, self.outputs[0], a._context)._as_result()
