"""Borrows the device arrays of other libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _abi, _dlpack
from ._array import Array, allocate, over
from ._context import Context, ContextLike, as_context
from ._device import Device
from ._dtypes import device_dtype
from ._export import numbered_devices
from ._foreign_streams import LEGACY, hand_over, take_over
from ._handles import BufferHandle, create
from ._layout import Layout, dense
from ._library import lib, output
from ._waiting import Semaphore, watcher

_BACKENDS = {_dlpack.CUDA: "cuda", _dlpack.CUDA_MANAGED: "cuda", _dlpack.OPENCL: "opencl"}


def _returned(released: Semaphore, _lender: object) -> bool:
    if not released.take():
        return False
    released.free()
    return True


class Loan:
    """Keeps a lender alive until the library is done with its memory.

    That can be after the last Array has gone: work may be running, or a graph may hold the buffer.
    """

    def __init__(self, lender: object, address: int, released: Semaphore) -> None:
        self.address = address
        self._returned = functools.partial(_returned, released, lender)
        self._watcher = watcher()

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting() and not self._returned():
            self._watcher.watch(self._returned)


def _borrowed(
    lender: object,
    native: int,
    layout: Layout,
    dtype: np.dtype[Any],
    writeable: bool,
    context: Context,
) -> Array:
    dtype = device_dtype(dtype)
    if 0 in layout.shape:
        return allocate(layout.shape, dtype, context)
    start, end = layout.span(dtype.itemsize)
    # A CUDA pointer can be moved to the lowest element, and a cl_mem cannot.
    moved = start if context.device.backend == "cuda" else 0
    released = Semaphore()
    flags = 0 if writeable else _abi.GA_BUFFER_READ_ONLY
    arguments = native + moved, end - moved, flags, released.post, released.address
    buffer = create(BufferHandle, lib.gpudata_wrap, context._handle, *arguments)
    loan = Loan(lender, native + moved if context.device.backend == "cuda" else 0, released)
    layout = layout._replace(offset=layout.offset - moved)
    return over(buffer, layout, dtype, context, writeable, loan)


def on_host(value: Any) -> bool:
    """Whether this is an array in host memory that DLPack can reach."""
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in (
        _dlpack.CPU,
        _dlpack.CUDA_HOST,
    )


def on_device(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return not on_host(value)
    return hasattr(value, "__cuda_array_interface__")


def borrow(value: Any, context: ContextLike) -> Array:
    """The same memory as an `on_device` array, ordered after the work that its owner has queued."""
    if hasattr(value, "__dlpack_device__"):
        return _through_dlpack(value, context)
    return _through_interface(value, as_context(context))


def _device_of(value: Any) -> Device:
    kind, number = map(int, value.__dlpack_device__())
    found = numbered_devices(_BACKENDS[kind]) if kind in _BACKENDS else []
    if not 0 <= number < len(found):
        raise ValueError(f"the array is on DLPack device {(kind, number)}, which is not available")
    return found[number]


def _through_dlpack(value: Any, wanted: ContextLike) -> Array:
    device = _device_of(value)
    context = as_context(device if wanted is None else wanted)
    if context.device is not device:
        raise ValueError(f"the array is on {device.id}, and the context on {context.device.id}")
    stream = None
    if device.backend == "cuda":
        stream = output(ctypes.c_void_p, lib.gpustream_native, context._stream).value
    try:
        capsule = value.__dlpack__(stream=stream, max_version=_dlpack.VERSION)
    except TypeError:
        capsule = value.__dlpack__(stream=stream)

    contents = _dlpack.opened(capsule)
    tensor = contents.tensor
    dtype, shape = tensor.dtype(), tuple(tensor.shape[: tensor.ndim])
    strides = dense(shape, dtype.itemsize).strides
    if tensor.strides:
        # In 64 bits, which also undoes a producer's unsigned division of a negative stride.
        steps = tensor.strides[: tensor.ndim]
        strides = tuple(ctypes.c_int64(step * dtype.itemsize).value for step in steps)
    layout = Layout(shape, strides, tensor.byte_offset)
    # JAX's arrays are immutable, and its capsules do not say so.
    is_immutable = isinstance(value, getattr(sys.modules.get("jax"), "Array", ()))
    writeable = not (contents.flags & _dlpack.READ_ONLY or is_immutable)
    # The capsule is ours alone, so it can stay unconsumed: its destructor calls the deleter.
    array = _borrowed(capsule, tensor.data or 0, layout, dtype, writeable, context)
    take_over(array)
    return array


def _through_interface(value: Any, context: Context) -> Array:
    if context.device.backend != "cuda":
        raise ValueError(f"the array is on a CUDA device, and the context on {context.device.id}")
    described = value.__cuda_array_interface__
    if described.get("mask") is not None:
        raise ValueError("masked arrays are not supported")
    dtype, shape = np.dtype(described["typestr"]), tuple(described["shape"])
    if dtype.kind == "V" and "descr" in described:
        dtype = np.lib.format.descr_to_dtype(described["descr"])
    if not dtype.isnative:
        raise TypeError(f"a device array must be in native byte order, got {dtype}")
    layout = Layout(shape, tuple(described.get("strides") or dense(shape, dtype.itemsize).strides))
    address, read_only = described["data"]
    array = _borrowed(value, address, layout, dtype, not read_only, context)
    take_over(array, described.get("stream") or LEGACY)
    return array


def give_back(array: Array, value: Any) -> None:
    """Makes the owner's later work on `value` follow the library's work on the borrowed array."""
    stream = _current_stream(value) if array.context.device.backend == "cuda" else None
    if stream is None:
        array.synchronize()
    else:
        hand_over(array, stream)


def _current_stream(value: Any) -> int | None:
    """The stream that the array's owner is working on, if it tells."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return int(torch.cuda.current_stream(value.device).cuda_stream)
    try:
        stream: int | None = value.__cuda_array_interface__.get("stream")
    except Exception:  # Each library refuses in its own way the types that the interface lacks.
        return None
    return stream
