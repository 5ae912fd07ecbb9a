"""Builds and calls kernels that are generated from the user's own statements."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from .._capi import abi
from .._capi.errors import CompileError
from .._capi.handles import ArrayHandle, ElementwiseHandle
from .._capi.library import error, lib, text, unchecked
from .._capi.values import c_string
from .._runtime.dtypes import typecode
from .array import Array

if TYPE_CHECKING:
    from .._runtime.context import Context

Handle = TypeVar("Handle", bound=ctypes.c_void_p)

_CALL_FLAGS = abi.GE_BROADCAST | abi.GE_PADSHAPE | abi.GE_ALLOCATE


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
    if isinstance(operand, Array):
        return operand._handle
    return (ctypes.c_char * dtype.itemsize).from_buffer_copy(np.array(operand, dtype).data)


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
            Array(handle, dtype, context) if out is None else out
            for out, handle, dtype in zip(outs, handles, self.outputs, strict=True)
        ]
        return results[0] if len(results) == 1 else tuple(results)
