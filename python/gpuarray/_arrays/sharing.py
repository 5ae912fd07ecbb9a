"""Which arrays' memory the host or another library can reach, without a call to this one."""

from __future__ import annotations

import ctypes
import threading
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi.library import native_memory, unchecked

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .array import Array


class Share:
    """A buffer counts as shared while this lives. Its holder keeps the buffer alive."""


_shares: weakref.WeakValueDictionary[int, Share] = weakref.WeakValueDictionary()
_lock = threading.RLock()


def share_of(array: Array) -> Share:
    with _lock:
        return _shares.setdefault(array._buffer, Share())


def is_shared(array: Array) -> bool:
    return array._owner is not None or array._buffer in _shares


def _host_bounds(array: Array) -> tuple[int, int]:
    """Of a device's own memory too, as it lies in the address space of the process."""
    pointer = ctypes.c_void_p()
    if array.context.device._has_addresses:
        pointer.value = native_memory(array._buffer)
    elif unchecked.gpudata_host_pointer(array._buffer, ctypes.byref(pointer)):
        return 0, 0
    start, end = array._layout.span(array.itemsize)
    return (pointer.value or 0) + start, (pointer.value or 0) + end


def any_overlap(arrays: Iterable[Array], hosts: Iterable[NDArray[Any]]) -> bool:
    """Whether one of the NumPy arrays may be in the memory of one of the device arrays."""
    ours = [_host_bounds(array) for array in arrays if is_shared(array)]
    return bool(ours) and any(
        start < their_end and their_start < end
        for their_start, their_end in map(np.lib.array_utils.byte_bounds, hosts)
        for start, end in ours
    )
