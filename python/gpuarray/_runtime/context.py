"""Contexts, and the one that is used where none is given."""

from __future__ import annotations

import ctypes
import weakref
from typing import TYPE_CHECKING, NamedTuple

from .._capi import abi
from .._capi.handles import ContextHandle, EventHandle, create
from .._capi.library import lib, output
from .device import Device, find_device
from .interception import traceable
from .settings import SETTINGS, Settings
from .waiting import wait

if TYPE_CHECKING:
    from .._interop.foreign_streams import ForeignStream
    from .._interop.producers import Producer


class PoolInfo(NamedTuple):
    """The counters of a context's pool. A hit is an allocation that reused a block."""

    used_bytes: int
    idle_bytes: int
    peak_bytes: int
    hits: int
    misses: int


class Context:
    """A device in use, with its default stream and its pool of memory.

    Each `Context(...)` is a new one, and a kernel takes only arrays of its own context.
    With `check`, kernels test each access, and the next wait raises `KernelError` for a bad one.
    """

    def __init__(self, device: Device | str | None = None, *, check: bool = False) -> None:
        self.device = find_device(device)
        with self.device._lock:
            flags = abi.GA_CONTEXT_CHECK if check else 0
            self._handle = create(
                ContextHandle, lib.gpucontext_open_with, self.device.id.encode(), flags
            )
            self._stream = output(ctypes.c_void_p, lib.gpucontext_stream, self._handle)
            self._streams: weakref.WeakValueDictionary[int, ctypes.c_void_p] = (
                weakref.WeakValueDictionary({id(self._stream): self._stream})
            )
            self._foreign_streams: dict[int, object] = {}
            self._lasting_streams: dict[int, ForeignStream] = {}
            self._producers: dict[type, Producer | None] = {}
            self._largest_queued_write = output(
                ctypes.c_size_t,
                lib.gpucontext_property,
                self._handle,
                abi.GA_CTX_PROP_QUEUED_WRITE,
            ).value
            self.device._contexts.add(self)

    def __repr__(self) -> str:
        return f"<Context on {self.device.id} at {self._handle.value:#x}>"

    @property
    def check(self) -> bool:
        """Whether its kernels are checked, as `check=True` or `GPUARRAY_CHECK=1` asks."""
        flags = output(ctypes.c_int, lib.gpucontext_flags, self._handle)
        return bool(flags.value & abi.GA_CONTEXT_CHECK)

    @property
    def settings(self) -> Settings:
        """The limits and hints, such as `settings["pool_limit"] = 1 << 30`."""
        return Settings(
            self._handle, SETTINGS, lib.gpucontext_get_setting, lib.gpucontext_set_setting
        )

    @traceable
    def synchronize(self) -> None:
        """Waits for the work on all its streams."""
        with self.device._lock:
            streams = list(self._streams.values())
        # gpucontext_sync has no timeout, so the long part of the wait is spent on events.
        for stream in streams:
            wait(lib.gpuevent_poll, create(EventHandle, lib.gpuevent_record, stream))
        lib.gpucontext_sync(self._handle)

    def pool_info(self) -> PoolInfo:
        """Reads the pool's counters."""
        info = output(abi.gpupool_info, lib.gpucontext_pool_info, self._handle)
        return PoolInfo(*(getattr(info, field) for field in PoolInfo._fields))

    def clear_pool(self) -> None:
        """Gives the pool's idle blocks back to the driver."""
        lib.gpucontext_clear_pool(self._handle)

    def set_peer_access(self, peer: ContextLike, enabled: bool = True) -> None:
        """Enables or disables direct access to the memory of a context on another device."""
        lib.gpucontext_set_peer_access(self._handle, as_context(peer)._handle, bool(enabled))


ContextLike = Context | Device | str | None


def default_context(device: Device | str | None = None) -> Context:
    """The one context that is shared by all who name this device, or no device, as `context=`."""
    found = find_device(device)
    with found._lock:
        if found._default_context is None:
            found._default_context = Context(found)
        return found._default_context


def as_context(context: ContextLike) -> Context:
    if isinstance(context, Context):
        return context
    if context is None or isinstance(context, Device | str):
        return default_context(context)
    raise TypeError(f"context must be a Context, a Device or a device's name, got {context!r}")
