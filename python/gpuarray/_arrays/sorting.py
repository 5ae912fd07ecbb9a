"""Sorting and searching, and what follows from an order. It is stable, and NaN is last."""

from __future__ import annotations

import ctypes
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._capi.handles import ArrayHandle
from .._capi.library import lib
from .._capi.values import choice
from .._runtime.dtypes import DTYPES
from .._runtime.interception import traceable
from .array import Array
from .calls import made_by, result_dtype
from .creation import as_array, as_arrays
from .filled import full
from .indexing import Axis, along, chosen_axes
from .operands import WEAK, first_array

__all__ = [
    "argsort", "isin", "median", "percentile", "quantile", "searchsorted", "sort", "top_k",
    "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip

_KINDS = dict.fromkeys(["stable", "quicksort", "mergesort", "heapsort"], 0)


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def _several(
    function: Callable[..., Any], wanted: Sequence[bool], source: Array, *args: Any
) -> list[Array]:
    """The results of a C function that makes one for each first pointer that is not NULL."""
    handles = [ArrayHandle() if each else None for each in wanted]
    function(*(each and ctypes.addressof(each) for each in handles), source._pointer, *args)
    return [Array(each, DTYPES[each.typecode], source.context) for each in handles if each]


@traceable
def _sorted(x: Array, axis: int | None, wanted: tuple[bool, bool], descending: bool) -> list[Array]:
    if axis is None:
        x, axis = x.reshape(-1), 0
    axis = normalize_axis_index(axis, x.ndim)
    return _several(lib.GpuArray_sort, wanted, x, axis, bool(descending))


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """A sorted copy. Whatever `kind` and `stable` say, equal elements keep their order."""
    choice(kind or "stable", _KINDS, "kind")
    return _sorted(as_array(x), axis, (True, False), descending)[0]


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """The indices along the axis that `sort` takes its elements from."""
    choice(kind or "stable", _KINDS, "kind")
    array = as_array(x)
    return _sorted(array if array.ndim else array[None], axis, (False, True), descending)[0]


def top_k(x: Any, k: int, /, *, axis: int = -1, mode: str = "largest") -> tuple[Array, Array]:
    """The `k` "largest" or "smallest" elements along an axis, in order, and their indices."""
    array, count = as_array(x), operator.index(k)
    axis = normalize_axis_index(axis, array.ndim)
    if not 0 <= count <= array.shape[axis]:
        raise ValueError(f"k is from 0 to {array.shape[axis]}, the size of the axis; got {count}")
    descending = choice(mode, {"largest": True, "smallest": False}, "mode")
    values, indices = _sorted(array, axis, (True, True), bool(descending))
    first = along(axis, slice(count))
    return values[first].copy(), indices[first].copy()


@traceable
def searchsorted(x: Any, values: Any, /, side: str = "left", sorter: Any = None) -> Array:
    """Where `values` go in a sorted vector: on the "left" or the "right" of equal elements."""
    array, sought = as_arrays([x, values])
    if sorter is not None:
        if np.shape(sorter) != array.shape:
            raise ValueError(f"a sorter of shape {np.shape(sorter)} does not order {array._label}")
        array = array.take(sorter, 0)
    right = choice(side, {"left": 0, "right": 1}, "side")
    return made_by(lib.GpuArray_searchsorted, array, array._pointer, sought._pointer, right)


@traceable
def _unique(x: Array, wanted: tuple[bool, bool, bool], equal_nan: bool = False) -> list[Array]:
    return _several(lib.GpuArray_unique, (True, *wanted), x, bool(equal_nan))


def unique(
    x: Any,
    /,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct values, sorted, and what else NumPy's options ask for. It waits."""
    results = _unique(as_array(x), (return_index, return_inverse, return_counts), equal_nan)
    return tuple(results) if len(results) > 1 else results[0]


def unique_values(x: Any, /) -> Array:
    """The distinct values, sorted. Here and in the three like it, each NaN is distinct."""
    return _unique(as_array(x), (False, False, False))[0]


def unique_counts(x: Any, /) -> UniqueCounts:
    """The distinct values, and how often each occurs."""
    return UniqueCounts(*_unique(as_array(x), (False, False, True)))


def unique_inverse(x: Any, /) -> UniqueInverse:
    """The distinct values, and for each element the index of its own."""
    return UniqueInverse(*_unique(as_array(x), (False, True, False)))


def unique_all(x: Any, /) -> UniqueAll:
    """The distinct values, where each first is, each element's index, and the counts."""
    return UniqueAll(*_unique(as_array(x), (True, True, True)))


def isin(x: Any, among: Any, /, *, invert: bool = False) -> Array:
    """Whether each element of `x` equals one of `among`."""
    if among.__class__ in (*WEAK, bool) or x.__class__ in (*WEAK, bool):
        owner = first_array([x, among])
        if owner is not None:
            equal: Array = x == among
            found = equal if owner is x else equal.any()
            return ~found if invert else found
    array, others = as_arrays([x, among])
    dtype = result_dtype(None, [array.dtype, others.dtype])
    if not others.size:
        return full(array.shape, invert, device=array.context)
    if dtype.kind == "c":
        both = array.__array_namespace__().concat([array, others], axis=None)
        numbers = unique_inverse(both).inverse_indices
        array, others = numbers[: array.size].reshape(array.shape), numbers[array.size :]
    ordered = sort(others, None)
    nearest = ordered.take(searchsorted(ordered[:-1], array))
    result: Array = nearest != array if invert else nearest == array
    return result


@traceable
def quantile(x: Any, q: Any, /, axis: Axis = None, *, keepdims: bool = False) -> Array:
    """The values below which the fractions `q` lie, by linear interpolation."""
    array = as_array(x)
    fractions = np.ascontiguousarray(q, float)
    axes = chosen_axes(tuple(axis) if isinstance(axis, list) else axis, array.ndim)
    others = [k for k in range(array.ndim) if k not in axes]
    shape = [array.shape[k] for k in others]
    rows = array.transpose((*others, *axes)).reshape(
        *shape, math.prod(array.shape[k] for k in axes)
    )
    arguments = rows._pointer, len(others), fractions.size, fractions.ctypes.data
    result = made_by(lib.GpuArray_quantile, rows, *arguments)
    if keepdims:
        shape = [1 if k in axes else size for k, size in enumerate(array.shape)]
    return result.reshape((*np.shape(q), *shape))._as_result()


def percentile(x: Any, q: Any, /, axis: Axis = None, *, keepdims: bool = False) -> Array:
    """`quantile` for percentages."""
    percentages = np.asarray(q, float)
    if not np.all((percentages >= 0) & (percentages <= 100)):
        raise ValueError(f"a percentile is from 0 to 100; got {q}")
    return quantile(x, percentages / 100, axis, keepdims=keepdims)


def median(x: Any, /, axis: Axis = None, *, keepdims: bool = False) -> Array:
    """The middle value, or the mean of the two in the middle."""
    return quantile(x, 0.5, axis, keepdims=keepdims)
