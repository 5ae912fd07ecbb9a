"""NumPy arrays in memory that belongs to a device."""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._capi import abi
from .._capi.handles import BufferHandle, EventHandle, create
from .._capi.library import lib, output, unchecked
from .._capi.values import Extent, extent, natural
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import device_dtype
from .._runtime.waiting import wait
from .layout import Layout, dense
from .sharing import share_of

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from .array import Array


class Lease:
    """The base of a NumPy array over raw memory. It has `kept` until the last view has gone."""

    def __init__(self, *kept: object) -> None:
        self._kept = kept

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


class _Copy(NamedTuple):
    start: int
    end: int
    writes: bool


class Pinned(Lease):
    """Page-locked memory, and the queued copies that use it. It keeps its device from a reset."""

    address = 0

    def __init__(self, context: Context, size: int) -> None:
        self._context = context
        self._copies: dict[_Copy, list[EventHandle]] = {}
        with context.device._lock:
            made = output(ctypes.c_void_p, lib.gpucontext_alloc_pinned, context._handle, size)
            self.address = made.value or 0
            context.device._lent.add(self)

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.address and not exiting():
            unchecked.gpucontext_free_pinned(self._context._handle, self.address)

    def conflicts(self, host: NDArray[Any], *, writes: bool) -> list[EventHandle]:
        """The copies that must end before a part of this memory is read, or written."""
        start, end = np.lib.array_utils.byte_bounds(host)
        with self._context.device._lock:
            return [
                event
                for copy, events in self._copies.items()
                if copy.start < end and start < copy.end and (writes or copy.writes)
                for event in events
            ]

    def note(self, host: NDArray[Any], done: EventHandle, *, writes: bool) -> Callable[[], None]:
        """Adds a queued copy, and gives the function that takes it off again."""
        copy = _Copy(*np.lib.array_utils.byte_bounds(host), writes)
        with self._context.device._lock:
            self._copies.setdefault(copy, []).append(done)

        def forget() -> None:
            with self._context.device._lock:
                self._copies[copy].remove(done)
                if not self._copies[copy]:
                    del self._copies[copy]

        return forget


def pinned_base(host: NDArray[Any]) -> Pinned | None:
    base: object = host
    while isinstance(base, np.ndarray):
        base = base.base
    return base if isinstance(base, Pinned) else None


def await_copies(host: NDArray[Any], *, writes: bool) -> None:
    """Waits for the queued copies that must end before the host's array is read, or written."""
    if pinned := pinned_base(host):
        for event in pinned.conflicts(host, writes=writes):
            wait(lib.gpuevent_poll, event)


def pinned_empty(
    shape: Extent, dtype: DTypeLike = "float64", *, context: ContextLike = None
) -> NDArray[Any]:
    """A NumPy array in page-locked memory, which copies reach directly and without blocking."""
    owner, sizes, stored = as_context(context), extent(shape, "shape"), device_dtype(dtype)
    size = natural(math.prod(sizes) * stored.itemsize, "the array's size in bytes", 63)
    memory = Pinned(owner, max(size, 1))
    return memory.ndarray(memory.address, dense(sizes, stored.itemsize), stored)


def mapped_view(array: Array) -> NDArray[Any]:
    if not array.size:
        return np.empty(array.shape, array.dtype)
    shared = create(
        BufferHandle, lib.gpudata_shared_view, array._handle.data, None, abi.GA_SHARE_HOST
    )
    address = output(ctypes.c_void_p, lib.gpudata_host_pointer, shared).value or 0
    lease = Lease(shared, array, share_of(array))
    return lease.ndarray(address, array._layout, array.dtype, array.writeable)
