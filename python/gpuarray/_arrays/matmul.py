"""NumPy's matrix product."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi.handles import ArrayHandle, create
from .._capi.library import lib
from .._runtime.context import default_context
from .._runtime.dtypes import device_dtype
from . import array as _array
from .expressions import as_operand, check_output, context_of
from .reductions import check_shape

if TYPE_CHECKING:
    from .array import Array


def matmul(a: Any, b: Any, /, out: Array | None = None) -> Array:
    """`a @ b`, with NumPy's rules for vectors, batches and types."""
    context = context_of((a, b, out)) or default_context()
    operands = [as_operand(value, context) for value in (a, b)]
    if not all(isinstance(each, _array.Array) for each in operands):
        raise ValueError("matmul needs at least one dimension in each operand; got a number")
    wanted = *(each.dtype for each in operands), None if out is None else check_output(out).dtype
    dtype = device_dtype(np.matmul.resolve_dtypes(wanted)[0])
    left, right = (each.astype(dtype, copy=False) for each in operands)
    handle = create(ArrayHandle, lib.GpuArray_matmul, left._pointer, right._pointer)
    result = _array.Array(handle, dtype, context)
    if out is None:
        return result._as_result()
    check_shape(out, result.shape)[...] = result
    return out
