"""Reductions and running totals as functions, with the array API's options and NumPy's."""

from __future__ import annotations

import builtins
import math
from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_index

from .._capi.values import natural
from .._runtime.dtypes import device_dtype, kind_of
from .array import Array
from .creation import as_array
from .filled import full
from .indexing import Axis, along, chosen_axes
from .manipulation import concat
from .operands import check_shape
from .ufuncs import apply, fused

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "cumulative_prod",
    "cumulative_sum", "diff", "max", "mean", "min", "prod", "std", "sum", "var",
]  # fmt: skip


def sum(
    x: Any,
    /,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """See `Array.sum`."""
    return as_array(x).sum(axis, dtype, out, keepdims)


def prod(
    x: Any,
    /,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """See `Array.prod`."""
    return as_array(x).prod(axis, dtype, out, keepdims)


def mean(
    x: Any,
    /,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
) -> Array:
    """See `Array.mean`."""
    return as_array(x).mean(axis, dtype, out, keepdims)


def min(x: Any, /, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """See `Array.min`."""
    return as_array(x).min(axis, out, keepdims)


def max(x: Any, /, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """See `Array.max`."""
    return as_array(x).max(axis, out, keepdims)


def any(x: Any, /, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """See `Array.any`."""
    return as_array(x).any(axis, out, keepdims)


def all(x: Any, /, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """See `Array.all`."""
    return as_array(x).all(axis, out, keepdims)


def argmin(
    x: Any, /, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """See `Array.argmin`."""
    return as_array(x).argmin(axis, out, keepdims=keepdims)


def argmax(
    x: Any, /, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Array:
    """See `Array.argmax`."""
    return as_array(x).argmax(axis, out, keepdims=keepdims)


def cumsum(
    x: Any, /, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """See `Array.cumsum`."""
    return as_array(x).cumsum(axis, dtype, out)


def cumprod(
    x: Any, /, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
) -> Array:
    """See `Array.cumprod`."""
    return as_array(x).cumprod(axis, dtype, out)


def count_nonzero(x: Any, /, axis: Axis = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return as_array(x).astype(bool, copy=False).sum(axis, keepdims=keepdims)


def _spread_about_mean(
    x: Array, axes: tuple[int, ...], keepdims: bool, dtype: Any, factor: float, takes_root: bool
) -> Array:
    values = x.astype("float32" if dtype.itemsize == 2 else dtype, copy=False)
    away = values - values.mean(axes, keepdims=True)
    sizes = abs(away) if dtype.kind == "c" else away
    variance = (sizes * sizes).mean(axes, keepdims=keepdims) * factor
    result = apply("sqrt", (variance,)) if takes_root else variance
    return result.astype(dtype) if dtype.itemsize == 2 else result


def _variance(
    x: Array,
    axis: Axis,
    dtype: DTypeLike | None,
    out: Array | None,
    corrections: tuple[float, float],
    keepdims: bool,
    *,
    takes_root: bool,
) -> Array:
    if builtins.all(corrections):
        raise ValueError("ddof and correction are one option; give either")
    wanted = device_dtype(
        dtype if dtype is not None else "float64" if x.dtype.kind in "biu" else x.dtype
    )
    if kind_of(wanted) not in "fc":
        raise TypeError(f"a variance is real, not {wanted}")
    axes, factor = chosen_axes(axis, x.ndim), 1.0
    if lost := float(corrections[0] or corrections[1]):
        count = math.prod(x.shape[each] for each in axes)
        factor = count / (count - lost) if count > lost else math.inf
    result = fused(_spread_about_mean)(x, axes, bool(keepdims), wanted, factor, takes_root)
    return result if out is None else apply("positive", (result,), check_shape(out, result.shape))


def var(
    x: Any,
    /,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> Array:
    """The mean square distance from the mean. `correction`, or `ddof`, is taken off the count."""
    return _variance(as_array(x), axis, dtype, out, (ddof, correction), keepdims, takes_root=False)


def std(
    x: Any,
    /,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0.0,
) -> Array:
    """The root of `var`."""
    return _variance(as_array(x), axis, dtype, out, (ddof, correction), keepdims, takes_root=True)


def _one_axis(x: Array, axis: int | None) -> int:
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of {x.ndim} dimensions needs an axis for its running totals")
    return normalize_axis_index(axis or 0, x.ndim or 1)


def _layer(value: Any, x: Array, axis: int, dtype: DTypeLike | None = None) -> Array:
    """One value, in the shape of `x` with a size of 1 on an axis."""
    return full((*x.shape[:axis], 1, *x.shape[axis + 1 :]), value, dtype, device=x.context)


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running sums along an axis. With `include_initial`, a 0 comes before them."""
    x = as_array(x)
    axis = _one_axis(x, axis)
    totals = x.cumsum(axis, dtype)
    return (
        concat([_layer(0, totals, axis, totals.dtype), totals], axis) if include_initial else totals
    )


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running products along an axis. With `include_initial`, a 1 comes before them."""
    x = as_array(x)
    axis = _one_axis(x, axis)
    totals = x.cumprod(axis, dtype)
    return (
        concat([_layer(1, totals, axis, totals.dtype), totals], axis) if include_initial else totals
    )


def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    """The differences of neighbours along an axis, `n` times over, with more values at the ends."""
    array = as_array(x)
    if not natural(n, "n"):
        return array
    axis = normalize_axis_index(axis, array.ndim)
    if prepend is not None or append is not None:
        parts = [as_array(each, array) for each in (prepend, array, append) if each is not None]
        array = concat([each if each.ndim else _layer(each, array, axis) for each in parts], axis)
    for _ in range(n):
        neighbours = array[along(axis, slice(1, None))], array[along(axis, slice(-1))]
        array = apply("not_equal" if array.dtype.kind == "b" else "subtract", neighbours)
    return array
