"""Orders an array's work with the CUDA streams of other libraries.

All of it goes through the context's default stream, and by events, so that the library keeps no
reference to a stream that its owner may destroy. That stream is a blocking one, which the driver
itself orders with the legacy default stream.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._handles import EventHandle, StreamHandle, create
from ._library import lib

if TYPE_CHECKING:
    from ._array import Array

LEGACY, _PER_THREAD = 1, 2


def _wrapped(array: Array, stream: int) -> StreamHandle:
    # The driver orders the per-thread stream, which cannot be wrapped, with the legacy one.
    native = LEGACY if stream == _PER_THREAD else stream
    return create(StreamHandle, lib.gpustream_wrap, array.context._handle, native)


def hand_over(array: Array, stream: int) -> None:
    """Makes later work on `stream` wait for all the library's work on the array."""
    lib.gpudata_use(array._handle.data, None, True)
    if stream > LEGACY:
        ready = create(EventHandle, lib.gpuevent_record, array.context._stream)
        lib.gpustream_wait(_wrapped(array, stream), ready)


def take_over(array: Array, stream: int = LEGACY) -> None:
    """Makes the library's later work on the array wait for what is now in `stream`."""
    if stream > LEGACY:
        foreign = _wrapped(array, stream)
        lib.gpustream_wait(array.context._stream, create(EventHandle, lib.gpuevent_record, foreign))
    lib.gpudata_use(array._handle.data, None, True)
