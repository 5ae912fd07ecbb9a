"""Layouts as other libraries and the host see them."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple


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


def dense(shape: tuple[int, ...], itemsize: int, order: str = "C") -> Layout:
    strides = [
        itemsize * math.prod(shape[:axis] if order == "F" else shape[axis + 1 :])
        for axis in range(len(shape))
    ]
    return Layout(shape, tuple(strides))


def resolved_shape(wanted: Sequence[int], size: int) -> tuple[int, ...]:
    """A shape of `size` elements, in which one -1 stands for what is left."""
    shape = [operator.index(extent) for extent in wanted]
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
        shape[shape.index(-1)] = size // known
    if math.prod(shape) != size or (shape and not 0 <= min(shape) <= max(shape) < 1 << 63):
        raise ValueError(f"an array of {size} elements cannot take the shape {tuple(wanted)}")
    return tuple(shape)
