"""The library's operations on arrays, as the few methods in which Array's others are spelled."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import addressof
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._capi.array_calls import Operand, array_calls
from .._capi.handles import ArrayHandle, create
from .._capi.library import error, lib, unchecked
from .._runtime.dtypes import DTYPES, check_cast, device_dtype, typecode
from .indexing import c_axes
from .operands import (
    WEAK,
    ArrayBase,
    check_output,
    check_shape,
    checked,
    is_array,
    packed_number,
    packed_type,
)

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from .array import Array

_ARITHMETIC = abi.GA_REDUCE_SUM, abi.GA_REDUCE_PROD, abi.GA_REDUCE_MEAN


def result_dtype(operation: str | None, operands: Sequence[Any]) -> np.dtype[Any]:
    """Of an operation on types and on Python's numbers or, for None, the type that they meet in."""
    packed = [
        packed_number(each) if each.__class__ in WEAK else packed_type(device_dtype(each))
        for each in operands
    ]
    code, name = ctypes.c_int(), None if operation is None else operation.encode()
    lib.gpuarray_result_type(ctypes.byref(code), name, len(packed), b"".join(packed))
    return DTYPES[code.value]


def on_device(owner: Array, value: Any) -> Any:
    """An Array or a number. An array on the host is copied to the context of `owner`."""
    operand = checked(value)
    return owner._uploaded(operand) if isinstance(operand, np.ndarray) else operand


def _output(out: Array | None) -> ArrayHandle:
    return ArrayHandle() if out is None else check_output(out)._handle


def _run(owner: Array, function: Callable[..., int], out: Array | None, *args: Any) -> Array:
    """Calls a function whose first parameter is an output, which it can make."""
    handle = _output(out)
    return _result(owner, function(addressof(handle), *args), handle, out)


def _result(owner: Array, code: int, handle: ArrayHandle, out: Array | None) -> Array:
    if code:
        raise error(code)
    if out is not None:
        return out
    result = type(owner)(handle, DTYPES[handle.typecode], owner._context)
    result._is_scalar = not handle.nd
    return result


def made_by(function: Callable[..., Any], owner: Array, *args: Any) -> Array:
    """The array that a function of `lib` makes in its first parameter, beside `owner`."""
    handle = create(ArrayHandle, function, *args)
    return type(owner)(handle, DTYPES[handle.typecode], owner._context)._as_result()


def apply_to_two(a: Array, name: bytes, other: Operand) -> Array:
    """`apply` for two operands and no output, in a fraction of the time."""
    made = ArrayHandle()
    if code := array_calls.apply(name, made, a._handle, other):
        raise error(code)
    result = type(a)(made, DTYPES[made.typecode], a._context)
    result._is_scalar = not made.nd
    return result


def apply(owner: Array, name: str, operands: Sequence[Any], out: Array | None) -> Array:
    """An elementwise operation of the library's table. `owner` is an operand, or the output."""
    values = [each if isinstance(each, ArrayBase) else on_device(owner, each) for each in operands]
    given = [each._handle if is_array(each) else packed_number(each) for each in values]
    handle = _output(out)
    return _result(owner, array_calls.apply(name.encode(), handle, *given), handle, out)


def _total_code(source: Array, dtype: DTypeLike | None) -> int:
    """Also warns where imaginary parts are dropped."""
    if dtype is None:
        return abi.GA_DEFAULT_TYPE
    total = device_dtype(dtype)
    check_cast(source._dtype, total)
    return typecode(total)


def reduce(
    source: Array,
    op: int,
    axes: tuple[int, ...],
    dtype: DTypeLike | None,
    out: Array | None,
    keepdims: bool,
) -> Array:
    """`op` is a gpureduce_op, and no axis is negative."""
    arguments = op, *c_axes(axes), _total_code(source, dtype), bool(keepdims)
    function = unchecked.GpuArray_apply_reduction
    result = _run(source, function, out, addressof(source._handle), *arguments)
    if out is not None and dtype is None and op in _ARITHMETIC:
        check_cast(source._dtype, out._dtype)
    return result


def accumulate(
    source: Array, op: int, axis: int | None, dtype: DTypeLike | None, out: Array | None
) -> Array:
    """The running totals along an axis that is not negative, or through all elements."""
    along = None if axis is None else c_axes((axis,))[1]
    arguments = op, along, _total_code(source, dtype)
    result = _run(source, unchecked.GpuArray_accumulate, out, addressof(source._handle), *arguments)
    if out is not None and dtype is None:
        check_cast(source._dtype, out._dtype)
    return result


def matmul(owner: Array, a: Any, b: Any, out: Array | None) -> Array:
    """`owner` is an operand, or the output."""
    operands = [on_device(owner, value) for value in (a, b)]
    if not all(map(is_array, operands)):
        raise ValueError("matmul needs at least one dimension in each operand; got a number")
    dtype = operands[0].dtype
    if dtype is not operands[1].dtype or dtype.kind == "V":
        dtype = result_dtype(None, [each.dtype for each in operands])
    if out is not None and dtype != check_output(out).dtype:
        check_cast(dtype, out.dtype, "same_kind")
    left, right = (each.astype(dtype, copy=False) for each in operands)
    handle = create(ArrayHandle, lib.GpuArray_matmul, left._pointer, right._pointer)
    result = type(owner)(handle, dtype, left._context)
    if out is None:
        return result._as_result()
    check_shape(out, result.shape)[...] = result
    return out
