"""Indices that hold arrays, as the library takes them: for neighbouring axes of a view."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._capi import abi
from .._capi.handles import ArrayHandle, create
from .._capi.library import lib
from .._capi.values import unmasked
from . import other_libraries
from .operands import check_shape, is_array

if TYPE_CHECKING:
    from .array import Array

_BASIC = frozenset([int, slice, type(None), type(...)])


class ArrayIndex(NamedTuple):
    view: Array
    axis: int
    arrays: Sequence[Array]
    flags: int

    def _arguments(self) -> tuple[Any, ...]:
        addresses = [ctypes.addressof(array._handle) for array in self.arrays]
        listed = (ctypes.c_void_p * len(addresses))(*addresses)
        return self.axis, len(addresses), listed, self.flags

    def gather(self) -> Array:
        view = self.view
        handle = create(ArrayHandle, lib.GpuArray_gather, view._pointer, *self._arguments())
        return type(view)(handle, view.dtype, view.context)._as_result()

    def scatter(self, function: Callable[..., Any], values: Array) -> None:
        function(self.view._pointer, values._pointer, *self._arguments())


def _is_array_item(item: Any) -> bool:
    if type(item) in _BASIC:
        return False
    if isinstance(item, bool | np.bool_ | list | tuple | range):
        return True
    return getattr(item, "ndim", 0) > 0 or (hasattr(item, "dtype") and item.dtype == np.bool_)


def has_arrays(index: Any) -> bool:
    if not isinstance(index, tuple):
        return _is_array_item(index)
    return not _BASIC.issuperset(map(type, index)) and any(map(_is_array_item, index))


def _as_indices(item: Any, source: Array) -> Any:
    """An Array or a NumPy array."""
    if is_array(item):
        return item
    if other_libraries.importer.on_device(item):
        return source.__array_namespace__().asarray(item, device=source.context)
    host = np.asarray(unmasked(item))
    return host if host.size or isinstance(item, np.ndarray) else host.astype(np.intp)


def _checked_on_host(indices: Any, size: int, axis: int) -> None:
    for index in (int(indices.min()), int(indices.max())) if indices.size else ():
        if not -size <= index < size:
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")


def parsed(source: Array, index: Any) -> ArrayIndex:
    """The other items of the index are applied to give the view."""
    if is_array(index) and index.ndim and index.dtype.kind in "biu":
        # The device stands idle meanwhile, since the last such call waited for it.
        return ArrayIndex(source, 0, [index], 0)
    items = index if isinstance(index, tuple) else (index,)
    items = tuple(_as_indices(item, source) if _is_array_item(item) else item for item in items)
    given = {place: item for place, item in enumerate(items) if _is_array_item(item)}
    counts = [
        item.ndim if place in given and item.dtype == np.bool_ else int(item is not None)
        for place, item in enumerate(items)
    ]
    left = source.ndim - sum(n for n, item in zip(counts, items, strict=True) if item is not ...)
    if left < 0:
        raise IndexError(f"too many indices for an array of shape {source.shape}")
    basic: list[Any] = []
    picked: list[int] = []
    together: list[int] = []  # An integer counts as an array in deciding where the new axes go.
    axis = view_axis = first = 0
    flags = abi.GA_INDICES_VALID
    selects_any = all(item.size for item in given.values())
    for place, item in enumerate(items):
        count = left if item is ... else counts[place]
        if place in given or not (item is None or item is ... or isinstance(item, slice)):
            first = first if together else view_axis
            together.append(place)
        if place in given:
            if is_array(item) and item.dtype != np.bool_:
                flags = 0
            elif item.dtype.kind in "iu" and selects_any:
                _checked_on_host(item, source.shape[axis], axis)
            elif item.dtype.kind not in "biu":
                raise IndexError(f"an index holds integers or bools; got {item.dtype}")
            basic += [slice(None)] * count
            picked += range(view_axis, view_axis + count)
        else:
            basic.append(item)
        if place in given or item is ... or isinstance(item, slice):
            view_axis += count
        axis, view_axis = axis + count, view_axis + (item is None)
    view = source[(*basic,) if any(item is ... for item in basic) else (*basic, ...)]
    if together[-1] - together[0] >= len(together):
        view = view.transpose((*picked, *(k for k in range(view.ndim) if k not in picked)))
        first = 0
    arrays = [item if is_array(item) else source._uploaded(item) for item in given.values()]
    return ArrayIndex(view, first, arrays, flags)


def take(source: Array, indices: Any, axis: int | None, out: Array | None) -> Array:
    flags = abi.GA_INDICES_FLAT if axis is None or not source.ndim else 0
    axis = normalize_axis_index(0 if axis is None else axis, max(source.ndim, 1))
    indices = _as_indices(indices, source)
    if indices.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, got {indices.dtype}")
    if indices.dtype.kind == "b":
        indices = indices.view("uint8")
    if not is_array(indices):
        _checked_on_host(indices, source.size if flags else source.shape[axis], axis)
        indices, flags = source._uploaded(indices), flags | abi.GA_INDICES_VALID
    # The result is made apart from `out`, which a bad index then leaves as it was.
    result = ArrayIndex(source, axis, [indices], flags).gather()
    if out is None:
        return result
    if not np.can_cast(check_shape(out, result.shape).dtype, source.dtype):
        raise TypeError(f"elements of {source.dtype} cannot go in an output of {out.dtype}")
    out[...] = result
    return out
