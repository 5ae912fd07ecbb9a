"""An array's values as text, of which only those that are shown leave the device."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .layout import Layout

if TYPE_CHECKING:
    from .array import Array


def values_text(array: Array, separator: str = " ", prefix: str = "") -> str:
    """As NumPy's print options have it."""
    options = np.get_printoptions()
    if array.size <= options["threshold"]:
        return np.array2string(array.numpy(), separator=separator, prefix=prefix)
    edge = options["edgeitems"]
    # A long axis becomes two: its first and last elements, and the place within those.
    sizes, strides, cut = [], [], []
    for axis, (size, stride) in enumerate(zip(array.shape, array.strides, strict=True)):
        if size > 2 * edge:
            cut.append(axis)
            sizes += [2, max(edge, 1)]
            strides += [(size - max(edge, 1)) * stride, stride]
        else:
            sizes.append(size)
            strides.append(stride)
    edges = array._view(Layout(tuple(sizes), tuple(strides), array._layout.offset)).numpy()
    shown = edges.reshape([2 * max(edge, 1) if k in cut else n for k, n in enumerate(array.shape)])
    for axis in cut:
        # NumPy leaves out this one, and writes "..." in its place.
        shown = np.insert(shown, edge, shown.take(0, axis), axis)
    return np.array2string(shown, separator=separator, prefix=prefix, threshold=0)
