"""Functions that arrange elements anew: as views where NumPy's are, and else as copies."""

from __future__ import annotations

import ctypes
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._capi.handles import ArrayHandle, create
from .._capi.library import lib
from .._capi.values import Extent, extent, natural
from .._runtime.dtypes import check_cast, typecode
from .._runtime.interception import traceable
from .array import Array
from .calls import result_dtype
from .creation import as_array, as_arrays
from .indexing import Axis, along, chosen_axes

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "concatenate", "copy",
    "expand_dims", "flip", "hstack", "matrix_transpose", "moveaxis", "ndim", "permute_dims",
    "ravel", "repeat", "reshape", "roll", "shape", "size", "squeeze", "stack", "swapaxes",
    "tile",
    "transpose", "unstack", "vstack",
]  # fmt: skip


def shape(x: Any, /) -> tuple[int, ...]:
    """The size of each axis."""
    return x.shape if isinstance(x, Array) else np.shape(x)


def ndim(x: Any, /) -> int:
    """The number of axes."""
    return x.ndim if isinstance(x, Array) else np.ndim(x)


def size(x: Any, /, axis: int | None = None) -> int:
    """The number of elements, or the size of one axis."""
    if axis is not None:
        return shape(x)[normalize_axis_index(axis, ndim(x))]
    return x.size if isinstance(x, Array) else np.size(x)


def copy(x: Any, /, order: str = "K") -> Array:
    """See `Array.copy`."""
    return as_array(x).copy(order)


def reshape(x: Any, /, shape: Extent, order: str = "C", *, copy: bool | None = None) -> Array:
    """See `Array.reshape`."""
    return as_array(x).reshape(shape, order=order, copy=copy)


def ravel(x: Any, /, order: str = "C") -> Array:
    """See `Array.ravel`."""
    return as_array(x).ravel(order)


def permute_dims(x: Any, /, axes: Sequence[int] | None = None) -> Array:
    """A view with the axes in the given order, or in reverse."""
    return as_array(x).transpose(axes)


transpose = permute_dims


def matrix_transpose(x: Any, /) -> Array:
    """A view with the last two axes swapped."""
    return as_array(x).mT


def moveaxis(x: Any, source: Extent, destination: Extent, /) -> Array:
    """A view in which some axes have new places, and the others keep their order."""
    array = as_array(x)
    moved, places = (normalize_axis_tuple(each, array.ndim) for each in (source, destination))  # type: ignore[arg-type]
    if len(moved) != len(places):
        raise ValueError(f"{len(moved)} axes cannot move to {len(places)} places")
    order = [axis for axis in range(array.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return array.transpose(order)


def swapaxes(x: Any, /, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    array = as_array(x)
    order = list(range(array.ndim))
    one, other = (normalize_axis_index(axis, array.ndim) for axis in (axis1, axis2))
    order[one], order[other] = other, one
    return array.transpose(order)


def expand_dims(x: Any, /, axis: int | tuple[int, ...] = 0) -> Array:
    """A view with new axes of size 1, at these places of the result."""
    array = as_array(x)
    count = array.ndim + (len(axis) if isinstance(axis, tuple | list) else 1)
    new = normalize_axis_tuple(axis, count)
    return array[(*(None if k in new else slice(None) for k in range(count)), ...)]


def squeeze(x: Any, /, axis: Axis = None) -> Array:
    """A view without these axes of size 1, or without any."""
    array = as_array(x)
    ones = [k for k, count in enumerate(array.shape) if count == 1]
    dropped = ones if axis is None else chosen_axes(axis, array.ndim)
    if not set(dropped) <= set(ones):
        raise ValueError(
            f"only axes of size 1 can be dropped; got {axis} of the shape {array.shape}"
        )
    return array[(*(0 if k in dropped else slice(None) for k in range(array.ndim)), ...)]


def flip(x: Any, /, axis: Axis = None) -> Array:
    """A view that runs backwards along these axes, or along all."""
    array = as_array(x)
    flipped = range(array.ndim) if axis is None else normalize_axis_tuple(axis, array.ndim)
    return array[(*(slice(None, None, -1 if k in flipped else 1) for k in range(array.ndim)), ...)]


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each place along an axis."""
    array = as_array(x)
    axis = normalize_axis_index(axis, array.ndim)
    return tuple(array[along(axis, place)] for place in range(array.shape[axis]))


def broadcast_shapes(*shapes: Extent) -> tuple[int, ...]:
    """The shape that an operation on arrays of these shapes has."""
    return np.broadcast_shapes(*shapes)


def broadcast_to(x: Any, /, shape: Extent) -> Array:
    """A read-only view that repeats elements to fill a shape."""
    return as_array(x)._broadcast(extent(shape, "shape"))


def broadcast_arrays(*arrays: Any) -> tuple[Array, ...]:
    """The arrays in one shape. Those that had another become read-only views."""
    given = as_arrays(arrays)
    common = np.broadcast_shapes(*(each.shape for each in given))
    return tuple(each if each.shape == common else each._broadcast(common) for each in given)


@traceable
def _joined(axis: int, *arrays: Array) -> Array:
    dtypes = {each.dtype for each in arrays}
    dtype = result_dtype(None, list(dtypes)) if len(dtypes) > 1 else arrays[0].dtype
    for each in dtypes:
        check_cast(each, dtype)
    listed = (ctypes.c_void_p * len(arrays))(*(ctypes.addressof(each._handle) for each in arrays))
    arguments = listed, len(arrays), axis, typecode(dtype)
    return Array(
        create(ArrayHandle, lib.GpuArray_concatenate, *arguments), dtype, arrays[0].context
    )


def _some(arrays: Sequence[Any]) -> list[Array]:
    if not (given := as_arrays(list(arrays))):
        raise ValueError("there are no arrays to join")
    return given


def concat(arrays: Sequence[Any], /, axis: int | None = 0) -> Array:
    """The arrays one after another along an axis or, for None, as one vector."""
    given = _some(arrays)
    if axis is None:
        return _joined(0, *(each.reshape(-1) for each in given))
    return _joined(normalize_axis_index(axis, given[0].ndim), *given)


concatenate = concat


def stack(arrays: Sequence[Any], /, axis: int = 0) -> Array:
    """Arrays of one shape, one after another along a new axis."""
    given = _some(arrays)
    if len(shapes := {each.shape for each in given}) > 1:
        raise ValueError(f"only arrays of one shape can be stacked, got {sorted(shapes)}")
    return concat([expand_dims(each, axis) for each in given], axis)


def vstack(arrays: Sequence[Any], /) -> Array:
    """The arrays one below another. A vector is a row."""
    return concat([each if each.ndim > 1 else each.reshape(1, -1) for each in _some(arrays)])


def hstack(arrays: Sequence[Any], /) -> Array:
    """The arrays side by side, or vectors end to end."""
    given = [each if each.ndim else each[None] for each in _some(arrays)]
    return concat(given, min(given[0].ndim - 1, 1))


def roll(x: Any, /, shift: int | tuple[int, ...], axis: Axis = None) -> Array:
    """A copy whose elements have moved along axes, or in C order, and come round at the ends."""
    array = as_array(x)
    if axis is None:
        return roll(array.reshape(-1), shift, 0).reshape(array.shape)
    shifts = dict.fromkeys(range(array.ndim), 0)
    for count, each in np.broadcast(np.array(shift, object), np.array(axis, object)):
        shifts[normalize_axis_index(each, array.ndim)] += operator.index(count)
    # For each axis, the parts of the result, each with the part of `x` that it gets.
    parts = []
    for count, length in zip(shifts.values(), array.shape, strict=True):
        count %= length or 1
        halves = [(slice(count, None), slice(-count)), (slice(count), slice(-count, None))]
        parts.append(halves if count else [(slice(None), slice(None))])
    result: Array = array.__array_namespace__().empty_like(array)
    for block in itertools.product(*parts):
        result[(*(to for to, _ in block), ...)] = array[(*(source for _, source in block), ...)]
    return result


def tile(x: Any, repetitions: Extent, /) -> Array:
    """Copies of the whole array, so many along each axis."""
    array, counts = as_array(x), extent(repetitions, "the repetitions")
    sizes = (1,) * (len(counts) - array.ndim) + array.shape
    pairs = list(zip((1,) * (array.ndim - len(counts)) + counts, sizes, strict=True))
    spread = array.reshape([each for length in sizes for each in (1, length)])
    copies = spread._broadcast(tuple(itertools.chain(*pairs))).copy()
    return copies.reshape([count * length for count, length in pairs])


def repeat(x: Any, repeats: Any, /, axis: int | None = None) -> Array:
    """Each element so many times, along an axis or in C order. It waits to read the counts."""
    array = as_array(x)
    if axis is None or not array.ndim:
        array = array.reshape(-1)
    axis = normalize_axis_index(axis or 0, array.ndim)
    before, length, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    if ndim(repeats) > 1 or size(repeats) not in (1, length):
        raise ValueError(f"counts of shape {shape(repeats)} do not suit an axis of size {length}")
    if size(repeats) == 1:
        count = natural(np.asarray(repeats).item(), "the number of repeats")
        copies = expand_dims(array, axis + 1)._broadcast((*before, length, count, *after)).copy()
        return copies.reshape(*before, length * count, *after)
    if not length:
        return array.copy()
    counts = as_array(repeats, array)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"the numbers of repeats must be integers, got {counts.dtype}")
    natural(counts.min().item(), "each number of repeats")
    ends, ga = counts.cumsum(dtype="int64"), array.__array_namespace__()
    places = ga.arange(ends[-1].item(), device=array.context)
    return array.take(ga.searchsorted(ends, places, side="right"), axis)
