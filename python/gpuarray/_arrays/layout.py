"""Arithmetic on shapes and strides, with NumPy's rules."""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple


class Layout(NamedTuple):
    """Where an array's elements lie. Strides and the offset are in bytes."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    def span(self, itemsize: int) -> tuple[int, int]:
        """The offsets of its lowest byte, and of the one after its highest."""
        if 0 in self.shape:
            return self.offset, self.offset
        reaches = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        return (
            self.offset + sum(reach for reach in reaches if reach < 0),
            self.offset + sum(reach for reach in reaches if reach > 0) + itemsize,
        )

    def indexed(self, index: Any) -> "Layout":
        """The view that integers, slices, `None` and `...` select."""
        shape, strides, offset, axis = [], [], self.offset, 0
        for item in _spelled_out(index, len(self.shape)):
            if item is None:
                shape.append(1)
                strides.append(0)
                continue
            size, stride = self.shape[axis], self.strides[axis]
            if isinstance(item, slice):
                chosen = range(size)[item]
                shape.append(len(chosen))
                strides.append(stride * chosen.step if len(chosen) > 1 else stride)
                offset += stride * chosen.start
            else:
                offset += stride * _position(item, size, axis)
            axis += 1
        return Layout(tuple(shape), tuple(strides), self.offset if 0 in shape else offset)

    def transposed(self, axes: Sequence[int]) -> "Layout":
        count = len(self.shape)
        order = [axis + count if axis < 0 else axis for axis in map(operator.index, axes)]
        if sorted(order) != list(range(count)):
            raise ValueError(f"{tuple(axes)} is not an order of the array's {count} axes")
        return Layout(
            tuple(self.shape[axis] for axis in order),
            tuple(self.strides[axis] for axis in order),
            self.offset,
        )


def dense(shape: tuple[int, ...], itemsize: int, order: str = "C") -> Layout:
    strides = [
        itemsize * math.prod(shape[:axis] if order == "F" else shape[axis + 1 :])
        for axis in range(len(shape))
    ]
    return Layout(shape, tuple(strides))


def dense_like(model: Layout, itemsize: int) -> Layout:
    """NumPy's order "K": without gaps, and with the axes in the model's order in memory."""
    order = sorted(range(len(model.shape)), key=lambda axis: -abs(model.strides[axis]))
    packed = dense(tuple(model.shape[axis] for axis in order), itemsize)
    return packed.transposed([order.index(axis) for axis in range(len(order))])


def resolved_shape(wanted: Sequence[int], size: int) -> tuple[int, ...]:
    """A shape of `size` elements, in which one -1 stands for what is left."""
    shape = [operator.index(extent) for extent in wanted]
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
        shape[shape.index(-1)] = size // known
    if math.prod(shape) != size or (shape and not 0 <= min(shape) <= max(shape) < 1 << 63):
        raise ValueError(f"an array of {size} elements cannot take the shape {tuple(wanted)}")
    return tuple(shape)


def has_ellipsis(index: Any) -> bool:
    return any(item is ... for item in (index if isinstance(index, tuple) else (index,)))


def _spelled_out(index: Any, ndim: int) -> list[Any]:
    if ndim and type(index) in (int, slice):
        return [index, *[slice(None)] * (ndim - 1)]
    items = list(index) if isinstance(index, tuple) else [index]
    gaps = [place for place, item in enumerate(items) if item is ...]
    used = sum(item is not None and item is not ... for item in items)
    if len(gaps) > 1:
        raise IndexError("an index can have only one ellipsis")
    if used > ndim:
        raise IndexError(f"the array has {ndim} dimensions, but {used} were indexed")
    gap = gaps[0] if gaps else len(items)
    items[gap : gap + 1] = [slice(None)] * (ndim - used)
    return items


def _position(item: Any, size: int, axis: int) -> int:
    if isinstance(item, bool) or not hasattr(item, "__index__") or getattr(item, "ndim", 0) > 0:
        raise TypeError(f"an index is made of integers, slices, None and ..., got {item!r:.80}")
    position = operator.index(item)
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {size}")
    return position % size
