"""Ways to make an Array."""

from __future__ import annotations

import ctypes
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._capi.handles import BufferHandle
from .._capi.library import error, lib
from .._capi.values import Extent, choice, extent, unmasked
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import device_dtype, named
from . import other_libraries
from .array import ORDERS, Array, allocate, over, uploaded
from .layout import dense
from .transfers import memset_async

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_MEMORIES = {"device": 0, "mapped": abi.GA_BUFFER_HOST, "managed": abi.GA_BUFFER_MANAGED}


def empty(
    shape: Extent,
    dtype: DTypeLike = "float64",
    order: str = "C",
    *,
    context: ContextLike = None,
    memory: str = "device",
) -> Array:
    """A new array whose elements are not set.

    `memory` is "device", or "mapped" or "managed" for memory that `Array.host_view()` can reach.
    """
    sizes, stored, owner = extent(shape, "shape"), device_dtype(dtype), as_context(context)
    size = math.prod(sizes) * stored.itemsize
    if size >= 1 << 63:
        raise MemoryError(f"an array {sizes} of {stored} would need {size} bytes")
    if memory == "device":
        return allocate(sizes, stored, owner, order)
    choice(order, ORDERS, "order")
    flags, failure = choice(memory, _MEMORIES, "memory"), ctypes.c_int()
    buffer = BufferHandle(
        lib.gpudata_alloc(owner._handle, size, None, flags, ctypes.byref(failure))
    )
    if not buffer:
        raise error(failure.value)
    return over(buffer, dense(sizes, stored.itemsize, order), stored, owner)


def zeros(
    shape: Extent,
    dtype: DTypeLike = "float64",
    order: str = "C",
    *,
    context: ContextLike = None,
    memory: str = "device",
) -> Array:
    """A new array of zeros. The arguments are those of `empty`."""
    array = empty(shape, dtype, order, context=context, memory=memory)
    memset_async(array.T if order == "F" else array, 0)
    return array


def asarray(value: Any, dtype: DTypeLike | None = None, *, context: ContextLike = None) -> Array:
    """`value` as a device array.

    Host data of any layout is copied, to C order. An Array, or another library's device array, is
    used where it is, unless `dtype` or `context` needs a copy.
    """
    if isinstance(value, Array):
        array = value.copy()[...] if value._is_scalar else value
        array = array if context is None else _moved(array, as_context(context))
    elif other_libraries.importer.on_device(value):
        array = other_libraries.importer.borrow(value, context)
        array = array if context is None else _moved(array, as_context(context))
    else:
        array = uploaded(np.asarray(unmasked(value), named(dtype)), as_context(context))
    if dtype is None or device_dtype(dtype) == array.dtype:
        return array
    converted = allocate(array.shape, device_dtype(dtype), array.context)
    converted[...] = array
    return converted


def from_dlpack(
    value: Any,
    /,
    *,
    device: ContextLike = None,
    copy: bool | None = None,
    context: ContextLike = None,
) -> Array:
    """The same memory as an array of another library, ordered with that library's work on it.

    An array on the host or on another device is copied. `copy=True` always copies, and `copy=False`
    shares or raises BufferError. `device` is the array API's name for `context`.
    """
    if not hasattr(value, "__dlpack__") or not hasattr(value, "__dlpack_device__"):
        raise AttributeError(f"{type(value).__name__} does not support DLPack")
    if device is not None and context is not None:
        raise TypeError("give device= or context=, and not both")
    wanted = context if device is None else device
    if other_libraries.importer.on_host(value):
        if copy is False:
            raise BufferError("the array is on the host, so it needs a copy")
        return uploaded(other_libraries.importer.host_array(value), as_context(wanted))
    shares = False if copy is False else None
    array = (
        value
        if isinstance(value, Array)
        else other_libraries.importer.borrow(value, wanted, shares)
    )
    if wanted is None or as_context(wanted) is array.context:
        return array.copy() if copy else array
    if copy is False:
        raise BufferError(f"{array!r} is in another context, so it needs a copy")
    return _moved(array, as_context(wanted))


def _moved(array: Array, context: Context) -> Array:
    if array.context is context:
        return array
    source = array if array.contiguous else array.copy()
    result = allocate(array.shape, array.dtype, context)
    source.synchronize()
    lib.GpuArray_transfer(result._pointer, source._pointer)
    return result
