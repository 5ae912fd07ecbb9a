"""Indices and axes, as the library takes them."""

from __future__ import annotations

import ctypes
import functools
import operator
from typing import Any

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._capi import abi
from .._capi.packing import packer, place_of

Axis = int | tuple[int, ...] | None

_END = (1 << 63) - 1
_pack_item = packer(
    [place_of(abi.gpuindex, name) for name in ("kind", "start", "stop", "step")],
    ctypes.sizeof(abi.gpuindex),
)


def _place(value: Any, default: int) -> int:
    """One past 64 bits is as far outside any array as the last that they hold."""
    if value is None:
        return default
    place = operator.index(value)
    return place if -_END <= place <= _END else _END if place > 0 else -_END


def _packed_item(item: Any) -> bytes:
    if type(item) is slice:
        step = _place(item.step, 1)
        end = _END if step > 0 else -_END
        return _pack_item(
            abi.GA_INDEX_SLICE, _place(item.start, -end), _place(item.stop, end), step
        )
    if item is None or item is ...:
        return _pack_item(abi.GA_INDEX_NEW_AXIS if item is None else abi.GA_INDEX_ELLIPSIS, 0, 0, 0)
    if type(item) is not int and (
        isinstance(item, bool) or not hasattr(item, "__index__") or getattr(item, "ndim", 0) > 0
    ):
        raise TypeError(
            f"an index is made of integers, slices, arrays, None and ..., got {type(item).__name__}"
        )
    return _pack_item(abi.GA_INDEX_POSITION, _place(item, 0), 0, 0)


def packed_index(index: Any) -> tuple[int, bytes]:
    """The number of items in an index, and their list of gpuindex."""
    if isinstance(index, tuple):
        return len(index), b"".join(map(_packed_item, index))
    return 1, _packed_item(index)


def has_ellipsis(index: Any) -> bool:
    return any(item is ... for item in (index if isinstance(index, tuple) else (index,)))


def along(axis: int, item: Any) -> tuple[Any, ...]:
    """The index that has `item` on an axis, which is not negative, and takes all of the others."""
    return (*[slice(None)] * axis, item, ...)


def chosen_axes(axis: Axis, ndim: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(ndim))
    if type(axis) is int and ndim:
        return (normalize_axis_index(axis, ndim),)
    listed = axis if isinstance(axis, tuple) else (axis,)
    if any(isinstance(each, bool) for each in listed):
        raise TypeError(f"an axis is an integer, got {axis!r}")
    numbers = tuple(map(operator.index, listed))
    if ndim == 0 and not isinstance(axis, tuple) and numbers[0] in (0, -1):
        return ()
    return normalize_axis_tuple(numbers, ndim)


@functools.lru_cache
def c_axes(axes: tuple[int, ...]) -> tuple[int, Any]:
    return len(axes), (ctypes.c_uint * len(axes))(*axes)
