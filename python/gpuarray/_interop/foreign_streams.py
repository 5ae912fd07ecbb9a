"""The streams that other libraries work on, and which of those the library may hold on to."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterator
from typing import Any

from .._capi import abi
from .._capi.handles import StreamHandle, create
from .._capi.library import lib, output
from .._runtime.context import Context
from . import dlpack

LEGACY, _PER_THREAD = 1, 2
_MOST_KEPT = 64


# By the id of a handle, the object that would destroy its stream. Were that an attribute, the
# garbage collector could finalize it first.
_owners: dict[int, object] = {}


class _WrapHandle(StreamHandle):
    def __del__(self, owners: dict[int, object] = _owners) -> None:
        super().__del__()
        owners.pop(id(self), None)


class ForeignStream:
    """The library's handle to a stream, and the order of work on it."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self.handle = handle
        self.order = abi.gpuorder(stream=handle.value)
        self._order_address = ctypes.addressof(self.order)


def _native(handle: ctypes.c_void_p) -> int:
    return output(ctypes.c_void_p, lib.gpustream_native, handle).value or 0


def _torch(context: Context) -> Any:
    """PyTorch, if it may be working on this device."""
    torch = sys.modules.get("torch")
    is_in_use = hasattr(torch, "cuda") and sys.modules["torch.cuda"].is_initialized()
    return torch if is_in_use and context.device._has_cuda_handles else None


def _cupy(context: Context) -> Any:
    return sys.modules.get("cupy.cuda") if context.device._has_cuda_handles else None


def _ordinal(context: Context) -> int:
    return dlpack.device_of(context.device)[1]


def current_streams(context: Context) -> Iterator[int]:
    """The streams that PyTorch and CuPy are working on, where they are in use."""
    if torch := _torch(context):
        yield torch.cuda.current_stream(_ordinal(context)).cuda_stream
    if cupy := _cupy(context):
        yield cupy.get_current_stream(_ordinal(context)).ptr


def wrapped(context: Context, native: int, owner: object = None) -> ForeignStream:
    handle = create(_WrapHandle, lib.gpustream_wrap, context._handle, native)
    _owners[id(handle)] = owner
    with context.device._lock:
        context._streams[id(handle)] = handle
    return ForeignStream(handle)


def lasting(context: Context, native: int) -> ForeignStream | None:
    """A stream that can be used after this call. None if its owner might destroy it meanwhile."""
    with context.device._lock:
        kept = context._lasting_streams
        if native not in kept and (found := _find_lasting(context, native)):
            if len(kept) == _MOST_KEPT:
                del kept[next(iter(kept))]
            kept[native] = found
        return kept.get(native)


def for_one_call(context: Context, native: int) -> ForeignStream | None:
    """None for OpenCL's null, which is no stream."""
    return lasting(context, native) or (wrapped(context, native) if native else None)


def _find_lasting(context: Context, native: int) -> ForeignStream | None:
    if not native and not context.device._has_cuda_handles:
        return None
    # The driver orders the context's stream with the legacy one, and that with each thread's own.
    if native in (0, LEGACY, _native(context._stream)):
        return ForeignStream(context._stream)
    if native == _PER_THREAD:
        return wrapped(context, LEGACY)
    for handle in list(context._streams.values()):
        if type(handle) is StreamHandle and _native(handle) == native:
            return ForeignStream(handle)
    if torch := _torch(context):
        # PyTorch never destroys its own streams, and numbers an external one by its handle.
        stream = torch.cuda.current_stream(_ordinal(context))
        if stream.cuda_stream == native and stream.stream_id != native:
            return wrapped(context, native)
    if cupy := _cupy(context):
        stream = cupy.get_current_stream(_ordinal(context))
        if stream.ptr == native and not isinstance(stream, cupy.ExternalStream):
            return wrapped(context, native, stream)
    return None
