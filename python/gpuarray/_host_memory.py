"""NumPy arrays in memory that belongs to a device.

A reset frees that memory, so each such array is on the device's list, and blocks the reset.
"""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ._context import Context, ContextLike, as_context
from ._dtypes import device_dtype
from ._layout import Layout, dense
from ._library import lib, output, unchecked
from ._values import Extent, extent, natural

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from ._array import Array


class Lease:
    """The base of a NumPy array over raw memory. `end` is called when the last view has gone."""

    def __init__(self, context: Context, end: Callable[[], object]) -> None:
        self._end = end
        with context.device._lock:
            context.device._lent.add(self)

    def ndarray(
        self, address: int, layout: Layout, dtype: np.dtype[Any], writeable: bool = True
    ) -> NDArray[Any]:
        self.__array_interface__ = {
            "version": 3,
            "data": (address + layout.offset, not writeable),
            "shape": layout.shape,
            "strides": layout.strides,
            "typestr": dtype.str,
        }
        return np.asarray(self).view(dtype)

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting():
            self._end()


def pinned_empty(
    shape: Extent, dtype: DTypeLike = "float64", *, context: ContextLike = None
) -> NDArray[Any]:
    """A NumPy array in page-locked memory, which copies reach directly and without blocking."""
    owner, sizes, stored = as_context(context), extent(shape, "shape"), device_dtype(dtype)
    size = natural(math.prod(sizes) * stored.itemsize, "the array's size in bytes", 63)
    with owner.device._lock:
        address = output(ctypes.c_void_p, lib.gpucontext_alloc_pinned, owner._handle, max(size, 1))
        lease = Lease(owner, lambda: unchecked.gpucontext_free_pinned(owner._handle, address))
    return lease.ndarray(address.value or 0, dense(sizes, stored.itemsize), stored)


def mapped_view(array: Array) -> NDArray[Any]:
    if not array.size:
        return np.empty(array.shape, array.dtype)
    with array.context.device._lock:
        address = output(ctypes.c_void_p, lib.gpudata_host_pointer, array._handle.data)
        lease = Lease(array.context, lambda: array)
    return lease.ndarray(address.value or 0, array._layout, array.dtype, array.writeable)
