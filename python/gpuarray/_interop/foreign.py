"""Borrows the device arrays of other libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import functools
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays.array import Array, allocate, over
from .._arrays.layout import Layout, dense
from .._capi import abi
from .._capi.handles import BufferHandle, create
from .._capi.library import lib, output
from .._capi.values import unmasked
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import device_dtype, is_bfloat16
from .._runtime.waiting import Semaphore, watcher
from . import dlpack
from .foreign_streams import LEGACY, ForeignStream, lasting
from .producers import Producer, producer_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

# By the address of a loan's semaphore, what the garbage collector must not finalize with the loan.
_outstanding: dict[int | None, object] = {}


def _returned(released: Semaphore, _lender: object) -> bool:
    if not released.take():
        return False
    del _outstanding[released.address.value]
    released.free()
    return True


class Loan:
    """Keeps a lender and its stream alive until the library is done with its memory.

    That can be after the last Array has gone: work may be running, or a graph may hold the buffer.
    """

    def __init__(
        self, offer: _Offer, stream: ForeignStream | None, address: int, released: Semaphore
    ) -> None:
        self.address, self.producer, lender = address, offer.producer, offer.lender
        # Any other lender may refer to the array, and would then never be freed.
        consumed = lender if isinstance(lender, dlpack.Consumed) else None
        _outstanding[released.address.value] = consumed, stream
        self._returned = functools.partial(_returned, released, lender)
        self._watcher = watcher()

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting() and not self._returned():
            self._watcher.watch(self._returned)


class _Offer(NamedTuple):
    """Another library's array. `stream` is the one that it is working on, if it tells."""

    lender: object
    native: int
    layout: Layout
    dtype: np.dtype[Any]
    writeable: bool
    stream: int | None
    producer: Producer | None = None
    immutable: bool = False


def _borrowed(offer: _Offer, context: Context) -> Array:
    dtype, layout = device_dtype(offer.dtype), offer.layout
    if 0 in layout.shape:
        return allocate(layout.shape, dtype, context)
    start, end = layout.span(dtype.itemsize)
    # An address can be moved to the lowest element, and a handle cannot.
    is_address = context.device._has_addresses
    moved = start if is_address else 0
    stream = None if offer.stream is None else lasting(context, offer.stream)
    released = Semaphore()
    flags = 0 if offer.writeable else abi.GA_BUFFER_READ_ONLY
    arguments = offer.native + moved, end - moved, flags, released.post, released.address
    try:
        buffer = create(BufferHandle, lib.gpudata_wrap, context._handle, *arguments)
    except Exception:
        released.free()
        raise
    loan = Loan(offer, stream, offer.native + moved if is_address else 0, released)
    if offer.stream is None:
        # The producer has made the context's stream wait, and the others must learn of that.
        lib.gpudata_use(buffer, None, True)
    if not offer.immutable:
        order = (stream.handle, 0) if stream else (None, abi.GA_SHARE_ANY_STREAM)
        buffer = create(BufferHandle, lib.gpudata_shared_view, buffer, *order)
    layout = layout._replace(offset=layout.offset - moved)
    return over(buffer, layout, dtype, context, offer.writeable, loan)


def on_host(value: Any) -> bool:
    """Whether this is an array in host memory that DLPack can reach."""
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in (
        dlpack.CPU,
        dlpack.CUDA_HOST,
    )


def on_device(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return not on_host(value)
    return hasattr(value, "__cuda_array_interface__")


def _is_of(library: str, kind: str, value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def _plain(value: Any) -> Any:
    """PyTorch's lazy negation and conjugation are flags that neither protocol carries."""
    if not _is_of("torch", "Tensor", value):
        return value
    for flag, cure in ((value.is_neg(), "resolve_neg"), (value.is_conj(), "resolve_conj")):
        if flag:
            raise BufferError(f"the tensor's memory does not hold its values; pass its .{cure}()")
    return value.detach() if value.requires_grad else value


def host_array(value: Any, copy: bool | None = None) -> NDArray[Any]:
    """NumPy's view of an `on_host` array."""
    capsule = dlpack.capsule_of(_plain(unmasked(value)), None, copy)
    lender = types.SimpleNamespace(__dlpack__=lambda **_: capsule)
    tensor = dlpack.tensor_of(capsule)
    if not is_bfloat16(dtype := dlpack.dtype_of(tensor)):
        return np.from_dlpack(lender)
    tensor.code = dlpack.UINT  # NumPy refuses a type that is not its own.
    return np.from_dlpack(lender).view(dtype)


def borrow(value: Any, wanted: ContextLike, copy: bool | None = None) -> Array:
    """The memory of an array that is on a device, ordered both ways with its owner's work.

    It is in the `wanted` context if that is on the array's device. With `copy=False` the owner must
    not hand over a copy.
    """
    value = _plain(value)
    if not hasattr(value, "__dlpack_device__"):
        context = as_context(wanted)
        return _borrowed(_through_interface(value, context), context)
    context = _context_for(value, None if wanted is None else as_context(wanted))
    return _borrowed(_through_dlpack(value, context, copy), context)


def _context_for(value: Any, wanted: Context | None) -> Context:
    kind, number = map(int, value.__dlpack_device__())
    if kind == dlpack.CUDA_HOST:
        kind, number = dlpack.CPU, 0
    found = dlpack.numbered_devices(dlpack.CUDA if kind == dlpack.CUDA_MANAGED else kind)
    if kind == dlpack.CUDA_MANAGED and found:
        # Every CUDA device reaches managed memory, whose id is 0 wherever it was made.
        context = wanted or as_context(None)
        return context if context.device in found else as_context(found[0])
    if not 0 <= number < len(found):
        raise BufferError(f"the array is on DLPack device {(kind, number)}, which is not available")
    return wanted if wanted and wanted.device is found[number] else as_context(found[number])


def _through_dlpack(value: Any, context: Context, copy: bool | None) -> _Offer:
    producer, consumer = producer_of(type(value), context), None
    theirs = producer.stream() if producer else None
    if context.device._has_cuda_handles:
        # Naming the producer's own stream leaves all waits to the library.
        ours = output(ctypes.c_void_p, lib.gpustream_native, context._stream).value
        consumer = ours if theirs is None else theirs or LEGACY
    capsule = dlpack.capsule_of(value, consumer, copy)
    contents = dlpack.opened(capsule)
    tensor = contents.tensor
    dtype, shape = dlpack.dtype_of(tensor), tuple(tensor.shape[: tensor.ndim])
    strides = dense(shape, dtype.itemsize).strides
    if tensor.strides:
        # In 64 bits, which also undoes a producer's unsigned division of a negative stride.
        steps = tensor.strides[: tensor.ndim]
        strides = tuple(ctypes.c_int64(step * dtype.itemsize).value for step in steps)
    layout = Layout(shape, strides, tensor.byte_offset)
    # JAX's arrays are immutable, and its capsules do not say so.
    immutable = _is_of("jax", "Array", value)
    writeable = not (contents.flags & dlpack.READ_ONLY or immutable)
    lender = dlpack.Consumed(capsule)
    return _Offer(lender, tensor.data or 0, layout, dtype, writeable, theirs, producer, immutable)


def _through_interface(value: Any, context: Context) -> _Offer:
    if not context.device._has_cuda_handles:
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
    # Before version 3 there is no telling what its stream is.
    stream = (described.get("stream") or LEGACY) if described.get("version", 0) >= 3 else None
    return _Offer(value, address, layout, dtype, not read_only, stream)
