"""Streams, and the events that mark points in their work."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from .._capi import abi
from .._capi.handles import EventHandle, StreamHandle, create
from .._capi.library import lib, output
from .._capi.values import natural
from . import waiting
from .context import Context, ContextLike, as_context
from .interception import traceable

if TYPE_CHECKING:
    from collections.abc import Generator, Sequence
    from concurrent.futures import Future


class Event:
    """A point in a stream's work, from `Stream.record()` or `Kernel.launch()`. Awaitable."""

    def __init__(self, handle: EventHandle) -> None:
        self._handle = handle

    def __repr__(self) -> str:
        return f"<Event at {self._handle.value:#x}>"

    def done(self) -> bool:
        """Whether the event is reached. Raises the error of work before it that failed."""
        return self.wait(0)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits up to `timeout` seconds, and says whether the event is reached."""
        return waiting.wait(lib.gpuevent_poll, self._handle, timeout)

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the device's time between them."""
        handle = event_handle(start)
        start.wait()
        self.wait()
        return output(ctypes.c_double, lib.gpuevent_elapsed, handle, self._handle).value

    def future(self) -> Future[Event]:
        """A `concurrent.futures.Future` whose result is this event."""
        return waiting.future(self, self.done, lib.gpuevent_notify, self._handle)

    def __await__(self) -> Generator[Any, None, Event]:
        return waiting.awaited(self.future())


def event_handle(event: Event) -> EventHandle:
    if not isinstance(event, Event):
        raise TypeError(f"expected an Event, got {event!r}")
    return event._handle


class Stream:
    """A queue of work that runs in order. Between streams, the library adds the waits.

    `priority` is 0, or up to the device's "max_stream_priority" for more urgent work.
    """

    context: Context
    _is_foreign = False

    def __init__(self, *, context: ContextLike = None, priority: int = 0) -> None:
        context = as_context(context)
        urgency = natural(priority, "priority", 31)
        self._adopt(create(StreamHandle, lib.gpustream_new, context._handle, urgency), context)

    def _adopt(self, handle: ctypes.c_void_p, context: Context) -> Stream:
        self._handle, self.context = handle, context
        self._order = abi.gpuorder(stream=handle.value)
        self._order_address = ctypes.addressof(self._order)
        with context.device._lock:
            context._streams[id(handle)] = handle
        return self

    @classmethod
    def default(cls, context: ContextLike = None) -> Stream:
        """A context's default stream. On CUDA it is ordered with the legacy default stream."""
        context = as_context(context)
        return cls.__new__(cls)._adopt(context._stream, context)

    @classmethod
    def wrap(cls, foreign: Any, *, context: ContextLike = None) -> Stream:
        """Uses another library's stream: an object with `__cuda_stream__`, or a native handle.

        The object is kept for as long as the context. A bare handle must last as long.
        """
        context = as_context(context)
        if hasattr(foreign, "__cuda_stream__"):
            if not context.device._has_cuda_handles:
                raise ValueError(f"a CUDA stream cannot be used on {context.device.id}")
            native = foreign.__cuda_stream__()[1]
        else:
            native = natural(foreign, "a stream's handle")
        if native in (0, 1):
            return cls.default(context)
        handle = create(StreamHandle, lib.gpustream_wrap, context._handle, native)
        context._foreign_streams.setdefault(native, foreign)
        stream = cls.__new__(cls)._adopt(handle, context)
        stream._is_foreign = True
        return stream

    def __repr__(self) -> str:
        return f"<Stream on {self.context.device.id} at {self._handle.value:#x}>"

    @property
    def native(self) -> int:
        """The CUstream or cl_command_queue."""
        return output(ctypes.c_void_p, lib.gpustream_native, self._handle).value or 0

    @property
    def priority(self) -> int:
        return output(ctypes.c_int, lib.gpustream_priority, self._handle).value

    def __cuda_stream__(self) -> tuple[int, int]:
        if not self.context.device._has_cuda_handles:
            raise TypeError(f"{self!r} is not a CUDA stream")
        return 0, self.native

    @traceable
    def record(self) -> Event:
        """An event that follows all the work now in the stream."""
        return Event(create(EventHandle, lib.gpuevent_record, self._handle))

    @traceable
    def wait(self, event: Event) -> None:
        """Makes later work on this stream wait for `event`."""
        lib.gpustream_wait(self._handle, event_handle(event))

    @traceable
    def synchronize(self) -> None:
        """Waits for the stream's work."""
        self.record().wait()
        lib.gpustream_sync(self._handle)


def stream_handle(stream: Stream | None) -> int | None:
    if stream is None:
        return None
    if not isinstance(stream, Stream):
        raise TypeError(f"stream must be a gpuarray.Stream (see Stream.wrap), got {stream!r}")
    return stream._handle.value


def order_on(
    stream: Stream | None, done: EventHandle | None = None, after: Sequence[EventHandle] = ()
) -> abi.gpuorder:
    """The order of work on `stream` that starts `after` these events. `done` receives its own."""
    order = abi.gpuorder(stream=stream_handle(stream))
    if done is not None:
        order.done = ctypes.cast(ctypes.addressof(done), ctypes.POINTER(ctypes.c_void_p))
    if after:
        order.wait_events = (ctypes.c_void_p * len(after))(*after)
        order.wait_event_count = len(after)
    return order
