"""Functions that pick elements by their indices, or count them."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._capi.library import lib
from .._capi.values import natural
from .._runtime.interception import traceable
from . import array_index
from .array import Array
from .calls import made_by, result_dtype
from .creation import as_array, as_arrays, asarray
from .filled import arange
from .operands import WEAK

__all__ = [
    "argwhere", "bincount", "flatnonzero", "histogram", "nonzero", "take", "take_along_axis",
]  # fmt: skip


def take(x: Any, indices: Any, /, axis: int | None = None, out: Array | None = None) -> Array:
    """See `Array.take`."""
    return as_array(x, indices if isinstance(indices, Array) else None).take(indices, axis, out)


def take_along_axis(x: Any, indices: Any, /, axis: int | None = -1) -> Array:
    """For each line along an axis, its elements at the same line of `indices`."""
    array, places = as_arrays([x, indices])
    if axis is None:
        array, axis = array.reshape(-1), 0
    axis = normalize_axis_index(axis, array.ndim)
    if places.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, got {places.dtype}")
    if places.ndim != array.ndim:
        raise ValueError(f"the indices have {places.ndim} dimensions, and the array {array.ndim}")
    lines = [
        places if k == axis else arange(size, device=array.context).reshape(-1, *[1] * later)
        for k, size in enumerate(array.shape)
        for later in [array.ndim - k - 1]
    ]
    return array[tuple(lines)]


@traceable
def _nonzero(x: Array) -> Array:
    return made_by(lib.GpuArray_nonzero, x, x._pointer)


def nonzero(x: Any, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero. It waits for their number."""
    return tuple(_nonzero(as_array(x)))


def flatnonzero(x: Any, /) -> Array:
    """The positions in C order of the elements that are not zero."""
    return _nonzero(as_array(x).reshape(-1))[0]


def argwhere(x: Any, /) -> Array:
    """A row of indices for each element that is not zero."""
    array = as_array(x)
    return (_nonzero(array) if array.ndim else _nonzero(array[None])[:0]).T


@traceable
def add_at(x: Array, index: Any, values: Any, /) -> None:
    """`x[index] += values`, where an element that is named several times gets them all."""
    if not isinstance(x, Array):
        raise TypeError(f"add.at changes a device array, got {type(x).__name__}")
    if not array_index.has_arrays(index):
        x[index] += values
        return
    dtype = result_dtype(None, [x.dtype, values]) if values.__class__ in WEAK else None
    terms = as_array(values if dtype is None else np.asarray(values, dtype), x)
    array_index.parsed(x, index).scatter(lib.GpuArray_scatter_add, terms)


def _pointer_to(weights: Array | None) -> Any:
    return None if weights is None else weights._pointer


@traceable
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Array:
    """How often each number from 0 on is in a vector, or the sum of its weights. It waits."""
    numbers, *given = as_arrays([x] if weights is None else [x, weights])
    arguments = _pointer_to(given[0] if given else None), natural(minlength, "minlength")
    return made_by(lib.GpuArray_bincount, numbers, numbers._pointer, *arguments)


def _edges(array: Array, bins: Any, limits: Any) -> Any:
    """NumPy spaces and checks them on the host, from the least and the greatest element."""
    if isinstance(bins, str):
        raise TypeError(f"bins={bins!r} is not offered on the device; call .numpy() first")
    bins = bins.numpy() if isinstance(bins, Array) else bins
    ends = np.empty(0, array.dtype)
    if limits is not None:
        limits = tuple(each.item() if isinstance(each, Array) else each for each in limits)
    elif array.size and not np.ndim(bins):
        ends = np.array([array.min().item(), array.max().item()], array.dtype)
    return np.histogram_bin_edges(ends, bins, limits)


@traceable
def histogram(
    x: Any, /, bins: Any = 10, range: Any = None, density: bool = False, weights: Any = None
) -> tuple[Array, Array]:
    """The count in each bin, and the edges. `bins` is their number, or the edges themselves."""
    array, *given = as_arrays([x] if weights is None else [x, weights])
    array = array.view("uint8") if array.dtype == np.bool_ else array
    edges = asarray(_edges(array, bins, range), context=array.context)
    arguments = array._pointer, edges._pointer, _pointer_to(given[0] if given else None)
    counts = made_by(lib.GpuArray_histogram, array, *arguments)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(float) / counts.sum()
    return counts, edges
