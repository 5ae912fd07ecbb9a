"""Ways to make an Array."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._capi.handles import BufferHandle
from .._capi.library import error, lib
from .._capi.values import Extent, choice, extent, unmasked
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import device_dtype, named
from .._runtime.interception import traceable
from . import other_libraries
from .array import ORDERS, Array, allocate, over, uploaded
from .layout import dense
from .operands import first_array
from .transfers import memset_async

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

_MEMORIES = {"device": 0, "mapped": abi.GA_BUFFER_HOST, "managed": abi.GA_BUFFER_MANAGED}


def chosen_context(device: ContextLike, context: ContextLike) -> ContextLike:
    if device is not None and context is not None:
        raise TypeError("give device= or context=, and not both")
    return context if device is None else device


@traceable
def empty(
    shape: Extent,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: ContextLike = None,
    context: ContextLike = None,
    memory: str = "device",
) -> Array:
    """A new array whose elements are not set. `device` is the array API's name for `context`.

    `memory` is "device", or "mapped" or "managed" for memory that `Array.host_view()` can reach.
    """
    sizes, stored = extent(shape, "shape"), device_dtype("float64" if dtype is None else dtype)
    owner = as_context(chosen_context(device, context))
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


@traceable
def zeros(
    shape: Extent,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: ContextLike = None,
    context: ContextLike = None,
    memory: str = "device",
) -> Array:
    """A new array of zeros. The arguments are those of `empty`."""
    array = empty(shape, dtype, order, device=device, context=context, memory=memory)
    memset_async(array.T if order == "F" else array, 0)
    return array


@traceable
def asarray(
    value: Any,
    dtype: DTypeLike | None = None,
    *,
    device: ContextLike = None,
    copy: bool | None = None,
    context: ContextLike = None,
) -> Array:
    """`value` as a device array.

    Host data of any layout is copied, to C order. An Array, or another library's device array, is
    used where it is, unless `dtype` or `context` needs a copy. `copy=True` always copies, and
    `copy=False` raises ValueError where a copy is needed; on cpu0 it shares an array of the host's.
    """
    wanted = chosen_context(device, context)
    if isinstance(value, Array):
        source = value
    elif other_libraries.importer.on_device(value):
        source = other_libraries.importer.borrow(value, wanted, False if copy is False else None)
    elif copy is False and _is_within_reach(value, wanted):
        source = other_libraries.importer.borrow(unmasked(value), as_context(wanted), False)
    elif copy is False:
        raise ValueError(f"{type(value).__name__} is on the host, so it needs a copy")
    else:
        inner = _array_within(value)
        host = np.asarray(unmasked(value), named(dtype))
        return uploaded(
            host, inner.context if wanted is None and inner is not None else as_context(wanted)
        )
    owner = source.context if wanted is None else as_context(wanted)
    stored = source.dtype if dtype is None else device_dtype(dtype)
    differs = owner is not source.context or stored != source.dtype
    if differs and copy is False:
        raise ValueError(f"{source._label} needs a copy to be {stored} in {owner!r}")
    array = _moved(source, owner)
    if stored != source.dtype:
        converted = allocate(array.shape, stored, owner)
        converted[...] = array
        return converted
    if not differs and (copy or (source._is_scalar and copy is None)):
        return source.copy("K")[...]
    return array


def _is_within_reach(value: Any, wanted: ContextLike) -> bool:
    """Whether this is an array of the host's that the context can use where it is."""
    return other_libraries.importer.on_host(value) and as_context(wanted).device._is_the_host


def _array_within(value: Any) -> Array | None:
    """The first item of nested lists, if that is an Array."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return value if isinstance(value, Array) else None


def as_array(value: Any, beside: Array | None = None) -> Array:
    """An argument that should be an array. Host data goes to the context of `beside`."""
    if isinstance(value, Array):
        return value
    return asarray(value, context=None if beside is None else beside.context)


def as_arrays(values: Sequence[Any]) -> list[Array]:
    beside = first_array(values)
    return [as_array(value, beside) for value in values]


@traceable
def from_dlpack(
    value: Any,
    /,
    *,
    device: ContextLike = None,
    copy: bool | None = None,
    context: ContextLike = None,
) -> Array:
    """The same memory as an array of another library, ordered with that library's work on it.

    An array on another device is copied, and so is one on the host unless the context is cpu0's.
    `copy=True` always copies, and `copy=False` shares or raises BufferError. `device` is the array
    API's name for `context`.
    """
    if not hasattr(value, "__dlpack__") or not hasattr(value, "__dlpack_device__"):
        raise AttributeError(f"{type(value).__name__} does not support DLPack")
    wanted = chosen_context(device, context)
    if not isinstance(value, Array) and other_libraries.importer.on_host(value):
        value, wanted = unmasked(value), as_context(wanted)
        if not _is_within_reach(value, wanted):
            if copy is False:
                raise BufferError("the array is on the host, so it needs a copy")
            return uploaded(other_libraries.importer.host_array(value), wanted)
    shares = False if copy is False else None
    array = (
        value
        if isinstance(value, Array)
        else other_libraries.importer.borrow(value, wanted, shares)
    )
    if wanted is None or as_context(wanted) is array.context:
        return array.copy() if copy else array
    if copy is False:
        raise BufferError(f"{array._label} is in another context, so it needs a copy")
    return _moved(array, as_context(wanted))


def _moved(array: Array, context: Context) -> Array:
    if array.context is context:
        return array
    source = array if array.contiguous else array.copy()
    result = allocate(array.shape, array.dtype, context)
    source.synchronize()
    lib.GpuArray_transfer(result._pointer, source._pointer)
    return result
