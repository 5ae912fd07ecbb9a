"""New arrays whose values are worked out on the device."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi.library import lib
from .._capi.values import Extent, choice, natural
from .._runtime.context import ContextLike
from .._runtime.dtypes import device_dtype, kind_of
from .._runtime.interception import traceable
from .array import Array
from .creation import as_array, chosen_context, empty, zeros
from .manipulation import broadcast_arrays
from .ufuncs import apply

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "arange", "empty_like", "eye", "full", "full_like", "linspace", "meshgrid", "ones", "ones_like",
    "tril", "triu", "zeros_like",
]  # fmt: skip


def full(
    shape: Extent,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: ContextLike = None,
    context: ContextLike = None,
) -> Array:
    """A new array of one value, whose type it has unless `dtype` is given."""
    if isinstance(fill_value, Array):
        dtype = fill_value.dtype if dtype is None else dtype
        device = fill_value.context if device is None and context is None else device
    elif dtype is None:
        dtype = np.asarray(fill_value).dtype
    array = empty(shape, dtype, order, device=device, context=context)
    array[...] = fill_value
    return array


def ones(
    shape: Extent,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: ContextLike = None,
    context: ContextLike = None,
) -> Array:
    """A new array of ones."""
    return full(
        shape, 1, np.float64 if dtype is None else dtype, order, device=device, context=context
    )


@traceable
def empty_like(x: Any, /, dtype: DTypeLike | None = None, *, device: ContextLike = None) -> Array:
    """A new array with the shape, type, order and context of `x`. Its elements are not set."""
    x = as_array(x)
    stored = x.dtype if dtype is None else device_dtype(dtype)
    return x._empty_like(stored, "K") if device is None else empty(x.shape, stored, device=device)


def full_like(
    x: Any, /, fill_value: Any, dtype: DTypeLike | None = None, *, device: ContextLike = None
) -> Array:
    """`empty_like`, with one value in all elements."""
    array = empty_like(x, dtype, device=device)
    array[...] = fill_value
    return array


def zeros_like(x: Any, /, dtype: DTypeLike | None = None, *, device: ContextLike = None) -> Array:
    """`empty_like`, of zeros."""
    return full_like(x, 0, dtype, device=device)


def ones_like(x: Any, /, dtype: DTypeLike | None = None, *, device: ContextLike = None) -> Array:
    """`empty_like`, of ones."""
    return full_like(x, 1, dtype, device=device)


@traceable
def _positions(count: int, dtype: DTypeLike, context: ContextLike) -> Array:
    array = empty(count, dtype, context=context)
    lib.GpuArray_iota(array._pointer)
    return array


def _number(value: Any) -> Any:
    return value.numpy()[()] if isinstance(value, Array) else value


def arange(
    start: Any,
    /,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: ContextLike = None,
    context: ContextLike = None,
) -> Array:
    """The numbers from `start` up to `stop`, `step` apart. With one number, those below it."""
    start, stop, step = map(_number, (0, start, step) if stop is None else (start, stop, step))
    is_whole = all(hasattr(each, "__index__") for each in (start, stop, step))
    start, stop, step = map(operator.index if is_whole else float, (start, stop, step))
    if step == 0:
        raise ValueError("the step of a range cannot be 0")
    if not is_whole and not math.isfinite((stop - start) / step):
        raise ValueError(f"the range from {start} to {stop} by {step} has no finite length")
    count = max(0, -((start - stop) // step) if is_whole else math.ceil((stop - start) / step))
    stored = device_dtype(dtype if dtype is not None else np.int64 if is_whole else np.float64)
    if stored.kind == "b":
        raise TypeError("a range holds numbers, not bools")
    # As in NumPy, the first two elements are cast, and their difference is the step.
    ends = np.array([start, start + step][: min(count, 2)], stored)
    if stored.itemsize == 2 and kind_of(stored) == "f":
        ends = ends.astype("float32")
    array = _positions(count, ends.dtype, chosen_context(device, context))
    if count > 1 and (difference := (ends[1:] - ends[:1])[0]) != 1:
        array *= difference
    if count > 0 and ends[0] != 0:
        array += ends[0]
    return array.astype(stored, copy=False)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: ContextLike = None,
    context: ContextLike = None,
) -> Array:
    """`num` evenly spaced numbers from `start` to `stop`, which `endpoint` includes."""
    if device is None and context is None:
        device = next((each.context for each in (start, stop) if isinstance(each, Array)), None)
    start, stop, num = _number(start), _number(stop), natural(num, "num")
    if np.ndim(start) or np.ndim(stop):
        raise TypeError("the ends of linspace are numbers; call .numpy() first for arrays")
    work = np.result_type(start, stop, 1.0)
    array = _positions(num, work, chosen_context(device, context))
    start, stop = (complex(each) if work.kind == "c" else float(each) for each in (start, stop))
    steps = max(num - endpoint, 1)
    if np.isinf(stop - start):
        array = start * (1 - array / steps) + stop * (array / steps)
    else:
        array *= (stop - start) / steps
        array += start
    if endpoint and num > 1:
        array[-1] = stop
    stored = work if dtype is None else device_dtype(dtype)
    return (apply("floor", (array,)) if stored.kind in "iu" else array).astype(stored, copy=False)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: ContextLike = None,
    context: ContextLike = None,
) -> Array:
    """A matrix of zeros, with ones on the diagonal that is `k` places above the main one."""
    n_cols = n_rows if n_cols is None else n_cols
    array = zeros((n_rows, n_cols), dtype, device=device, context=context)
    if -n_rows < k < n_cols:
        array[: n_cols - k].reshape(-1)[k if k >= 0 else -k * n_cols :: n_cols + 1] = 1
    return array


def _triangle(x: Any, k: int, keeps: str) -> Array:
    x = as_array(x)
    if not x.ndim:
        raise TypeError("an array with no dimensions has no triangle")
    rows, columns = x.shape[-2:] if x.ndim > 1 else x.shape * 2
    k = min(max(operator.index(k), -rows - 1), columns + 1)
    last = arange(k, rows + k, device=x.context)[:, None]
    inside = apply(keeps, (arange(columns, device=x.context), last))
    return apply("where", (inside, x, x.dtype.type(0)))


def tril(x: Any, /, k: int = 0) -> Array:
    """Each matrix, with zeros above the diagonal that is `k` places above the main one."""
    return _triangle(x, k, "less_equal")


def triu(x: Any, /, k: int = 0) -> Array:
    """Each matrix, with zeros below that diagonal."""
    return _triangle(x, k, "greater_equal")


def meshgrid(*arrays: Any, indexing: str = "xy") -> tuple[Array, ...]:
    """The coordinates of the points of a grid. With "xy", and not "ij", the first runs fastest."""
    axes = list(range(len(arrays)))
    if choice(indexing, {"xy": True, "ij": False}, "indexing"):
        axes[:2] = axes[1::-1]
    beside = next((each for each in arrays if isinstance(each, Array)), None)
    lines = [
        as_array(each, beside).reshape([-1 if other == axis else 1 for other in range(len(axes))])
        for each, axis in zip(arrays, axes, strict=True)
    ]
    return tuple(each.copy() for each in broadcast_arrays(*lines))
