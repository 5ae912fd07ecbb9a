"""Gathers elements by their indices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._capi import abi
from .._capi.library import error, unchecked
from .._capi.values import unmasked
from .operands import check_shape, is_array

if TYPE_CHECKING:
    from .array import Array


def _checked_on_host(indices: Any, source: Array, axis: int) -> Array:
    host = np.asarray(unmasked(indices))
    if host.dtype.kind not in "biu" and (host.size or isinstance(indices, np.ndarray)):
        raise TypeError(f"indices must be integers, got {host.dtype}")
    size = source.shape[axis]
    for index in (int(host.min()), int(host.max())) if host.size else ():
        if not -size <= index < size:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
    return source._uploaded(host.astype(np.intp))


def take(source: Array, indices: Any, axis: int | None, out: Array | None) -> Array:
    if axis is None or not source.ndim:
        source = source.reshape(-1)
    axis = normalize_axis_index(0 if axis is None else axis, source.ndim)
    checks_on_device = is_array(indices)
    if not checks_on_device:
        indices = _checked_on_host(indices, source, axis)
    if indices.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, got {indices.dtype}")
    if indices.dtype.kind == "b":
        indices = indices.view("uint8")

    before, after = source.shape[:axis], source.shape[axis + 1 :]
    shape = (*before, *indices.shape, *after)
    if out is not None and not np.can_cast(check_shape(out, shape).dtype, source.dtype):
        raise TypeError(f"elements of {source.dtype} cannot go in an output of {out.dtype}")
    # The result is made apart from `out`, which a bad index then leaves as it was.
    result = source._allocated((*before, indices.size, *after), source.dtype)
    first = (axis, *range(axis), *range(axis + 1, source.ndim))
    arrays = result.transpose(first), source.transpose(first), indices.reshape(-1)
    code = unchecked.GpuArray_take1(*(array._pointer for array in arrays), checks_on_device)
    if code:
        failure = error(code)
        raise (
            IndexError(*failure.args)
            if code == abi.GA_VALUE_ERROR and checks_on_device
            else failure
        )
    if out is None:
        return result.reshape(shape)._as_result()
    out[...] = result.reshape(shape)
    return out
