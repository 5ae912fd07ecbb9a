"""Record launches, fills and device copies, and replay them in one call."""

from __future__ import annotations

import ctypes
import itertools
from typing import Any

from .._arrays.array import Array
from .._capi import abi
from .._capi.handles import GraphHandle, create
from .._capi.library import lib, output
from .._capi.values import natural
from .._runtime.context import ContextLike, as_context
from .._runtime.interception import traceable
from .._runtime.stream import Stream, order_on
from .arguments import checked_buffer
from .parameters import NULL_BUFFER, Parameter, described


def _is_whole(array: Array) -> bool:
    size = output(
        ctypes.c_size_t, lib.gpudata_property, array._handle.data, abi.GA_BUFFER_PROP_SIZE
    )
    return not array._layout.offset and array.nbytes == size.value


class Graph:
    """Inside `with Graph() as g:`, this thread's work in the context is recorded and does not run.

    Launches, fills and device copies become steps, numbered from 0. Anything else, such as a copy
    to or from the host, raises DeviceError. `g.launch()` then runs all the steps.
    """

    def __init__(self, *, context: ContextLike = None) -> None:
        self.context = as_context(context)
        self._recording: GraphHandle | None = None

    @traceable
    def __enter__(self) -> Graph:
        if self._recording is not None:
            raise ValueError("a graph is recorded once; make a new one")
        self._recording = create(GraphHandle, lib.gpugraph_begin, self.context._handle)
        return self

    @traceable
    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        handle, self._recording = self._handle, None
        try:
            if failure is None:
                lib.gpugraph_end(handle)
                self._recording = handle
        finally:
            # A traceback may keep this frame, and the thread records until the handle goes.
            del handle

    @property
    def _handle(self) -> GraphHandle:
        if self._recording is None:
            raise ValueError("the graph has no recording; make one in a `with` block")
        return self._recording

    def __len__(self) -> int:
        if self._recording is None:
            return 0
        return output(ctypes.c_uint, lib.gpugraph_step_count, self._recording).value

    def __repr__(self) -> str:
        return f"<Graph of {len(self)} steps on {self.context.device.id}>"

    @traceable
    def launch(self, *, stream: Stream | None = None) -> None:
        """Queues all the steps."""
        lib.gpugraph_launch(
            self._handle, None if stream is None else ctypes.byref(order_on(stream))
        )

    def set_argument(self, step: int, parameter: int | str, value: Any) -> None:
        """Changes one argument, by position or by name, of the launch that is step `step`."""
        step = natural(step, "step", 32)
        if isinstance(parameter, str):
            parameter = self._position(step, parameter)
        index = natural(parameter, "parameter", 32)
        found = self._parameter(step, index)
        if not found._takes_buffer(value):
            lib.gpugraph_setarg(self._handle, step, index, found._packed(value))
            return
        if value is None and found.rank is None:
            lib.gpugraph_setarg(self._handle, step, index, NULL_BUFFER)
            return
        if not isinstance(value, Array):
            raise TypeError(found._refusal(f"which here takes an Array, got {described(value)}"))
        buffer = checked_buffer(found, value, self.context)
        if buffer is None:
            raise ValueError(found._refusal("got a view whose start is not aligned for the device"))
        lib.gpugraph_setarg(self._handle, step, index, buffer)

    def replace(self, old: Array, new: Array) -> None:
        """Makes every step that was given `old` use `new`. Neither is a part of a larger array.

        It is refused if a step holds a slice of `old`, or would have `new` as input and output.
        """
        for array in (old, new):
            if not isinstance(array, Array):
                raise TypeError(f"expected a device array, got {described(array)}")
        if old.dtype != new.dtype:
            raise TypeError(f"an array of {new.dtype} cannot replace one of {old.dtype}")
        if old._layout != new._layout or not (_is_whole(old) and _is_whole(new)):
            raise ValueError(
                f"{new._label} and {old._label} must be whole arrays of one shape and order"
            )
        lib.gpugraph_replace(self._handle, old._handle.data, new._handle.data)

    def _parameter(self, step: int, index: int) -> Parameter:
        param = output(abi.gpuparam, lib.gpugraph_param, self._handle, step, index)
        return Parameter(f"step {step}", index, param)

    def _position(self, step: int, name: str) -> int:
        try:
            return next(i for i in itertools.count() if self._parameter(step, i).name == name)
        except ValueError as problem:
            raise ValueError(f"step {step} has no parameter {name!r}: {problem}") from None
