"""Copies and fills that are queued on a stream."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi.handles import EventHandle
from .._capi.library import lib, unchecked
from .._capi.values import natural, unmasked
from .._runtime.interception import traceable
from .._runtime.stream import Stream, order_on
from .._runtime.waiting import wait, watcher
from .array import Array
from .host_memory import pinned_base

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _place(array: Array | NDArray[Any], what: str, *, written: bool) -> tuple[int, ...]:
    """A contiguous array as the C functions take it: a buffer and an offset, or an address."""
    if isinstance(array, Array):
        contiguous, writeable = array.contiguous, array.writeable
        place: tuple[int, ...] = array._handle.data, array._layout.offset
    elif isinstance(array, np.ndarray):
        contiguous, writeable = array.flags.c_contiguous, array.flags.writeable
        place = (unmasked(array).ctypes.data,)
    else:
        raise TypeError(f"{what} must be an array, got {type(array).__name__}")
    if not contiguous:
        raise ValueError(f"{what} must be contiguous in C order, and has strides {array.strides}")
    if written and not writeable:
        raise ValueError(f"{what} is read-only")
    return place


@traceable
def copy_async(
    destination: Array | NDArray[Any], source: Array | NDArray[Any], *, stream: Stream | None = None
) -> None:
    """Queues a copy between contiguous arrays of one shape and type. One may be NumPy's.

    If that one comes from `pinned_empty`, the call returns at once, and NumPy must leave the array
    alone until the stream has done the copy. With any other, the call waits for the copy.
    """
    to = _place(destination, "the destination", written=True)
    start = _place(source, "the source", written=False)
    if destination.dtype != source.dtype:
        raise TypeError(f"cannot copy {source.dtype} to {destination.dtype} without converting")
    if destination.shape != source.shape:
        raise ValueError(f"cannot copy shape {source.shape} to shape {destination.shape}")
    arguments = *to, *start, source.nbytes
    if isinstance(destination, Array) and isinstance(source, Array):
        lib.gpudata_move_async(*arguments, ctypes.byref(order_on(stream)))
    elif isinstance(destination, Array) and isinstance(source, np.ndarray):
        _with_host(lib.gpudata_write_async, arguments, source, stream, writes=False)
    elif isinstance(source, Array) and isinstance(destination, np.ndarray):
        _with_host(lib.gpudata_read_async, arguments, destination, stream, writes=True)
    else:
        raise TypeError("the source or the destination must be a device array")


def _with_host(
    function: Any,
    arguments: tuple[int, ...],
    host: NDArray[Any],
    stream: Stream | None,
    *,
    writes: bool,
) -> None:
    done, pinned = EventHandle(), pinned_base(host)
    earlier = pinned.conflicts(host, writes=writes) if pinned else []
    function(*arguments, ctypes.byref(order_on(stream, done, earlier)))
    forget = pinned.note(host, done, writes=writes) if pinned else None

    def finished(_kept: object = host) -> bool:
        reached = ctypes.c_int()
        if not unchecked.gpuevent_poll(done, 0.0, ctypes.byref(reached)) and not reached:
            return False
        if forget:
            forget()
        return True

    try:
        if not pinned:
            wait(lib.gpuevent_poll, done)
    finally:
        if not finished():
            watcher().watch(finished)


@traceable
def memset_async(array: Array, byte: int, *, stream: Stream | None = None) -> None:
    """Queues setting every byte of a contiguous device array."""
    if not isinstance(array, Array):
        raise TypeError(f"expected a device array, got {type(array).__name__}")
    place, value = _place(array, "the array", written=True), natural(byte, "byte", 8)
    lib.gpudata_memset_async(*place, array.nbytes, value, ctypes.byref(order_on(stream)))
