"""How a launch reads the arrays of each other library, without importing them."""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arrays.layout import dense
from .._capi.dlpack_abi import DLTensor
from .._capi.library import output
from .._runtime.context import Context
from .._runtime.device import Device
from . import dlpack

Address = Callable[[Any, "np.dtype[Any] | None", bool], int]


class Producer(NamedTuple):
    """A library, on one device.

    `address(array, dtype, writeable)` is where the array starts, or 0 unless it is on the device,
    contiguous and of that type, where None is any. `stream()` is the library's current one.
    """

    address: Address
    stream: Callable[[], int]
    # The address of a DLPack table that can stand in for those two, with what it leaves out.
    exchange: int = 0
    always_writeable: bool = False
    is_negated: Callable[[Any], bool] | None = None
    is_conjugated: Callable[[Any], bool] | None = None


def producer_of(kind: type, context: Context) -> Producer | None:
    """None if the library of such arrays does not tell its stream."""
    if kind not in context._producers:
        context._producers[kind] = _find(kind, context)
    return context._producers[kind]


def _find(kind: type, context: Context) -> Producer | None:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    is_torch = issubclass(kind, getattr(torch, "Tensor", ()))
    is_cupy = issubclass(kind, getattr(cupy, "ndarray", ()))
    # The host's work is on no stream, so a launch must wait for its own end.
    if context.device._is_the_host or not (is_torch or is_cupy or dlpack.exchange(kind)):
        return None
    device = dlpack.device_of(context.device)
    if not (is_torch or is_cupy):
        return _of_table(kind, context.device)
    if device[0] != dlpack.CUDA:
        return None
    if is_cupy:
        return _of_cupy(device[1])
    producer = _of_torch(device[1])
    if kind in (sys.modules["torch"].Tensor, sys.modules["torch.nn"].Parameter):
        return producer
    # The memory of a subclass need not hold its values.
    return Producer(lambda *_: 0, producer.stream)


@functools.cache
def _of_torch(number: int) -> Producer:
    torch = sys.modules["torch"]
    torch_type = functools.cache(lambda dtype: getattr(torch, dtype.name, None))

    def address(tensor: Any, dtype: np.dtype[Any] | None, _writeable: bool) -> int:
        is_plain = (
            (dtype is None or tensor.dtype is torch_type(dtype))
            and tensor.is_cuda
            and tensor.get_device() == number
            and tensor.is_contiguous()
            and not (tensor.is_neg() or tensor.is_conj())
        )
        return tensor.data_ptr() if is_plain else 0

    table = dlpack.exchange(torch.Tensor)
    return Producer(
        address,
        # The public function takes longer than a launch.
        functools.partial(torch._C._cuda_getCurrentRawStream, number),
        ctypes.addressof(table) if table else 0,
        True,
        torch.Tensor.is_neg,
        torch.Tensor.is_conj,
    )


@functools.cache
def _of_cupy(number: int) -> Producer:
    current_stream = sys.modules["cupy.cuda"].get_current_stream

    def address(array: Any, dtype: np.dtype[Any] | None, _writeable: bool) -> int:
        memory = array.data
        is_plain = (dtype is None or array.dtype == dtype) and array._c_contiguous
        return memory.ptr if is_plain and memory.device_id == number else 0

    return Producer(address, lambda: current_stream(number).ptr)


def _of_table(kind: type, device: Device) -> Producer | None:
    table = dlpack.exchange(kind)
    if table is None:
        return None
    lend, current_stream = dlpack.Lend(table.lend), dlpack.CurrentStream(table.current_stream)

    def address(array: Any, dtype: np.dtype[Any] | None, writeable: bool) -> int:
        lent = dlpack.Versioned.from_address(output(ctypes.c_void_p, lend, array).value or 0)
        try:
            refused = dlpack.COPIED | (dlpack.READ_ONLY if writeable else 0)
            return 0 if lent.flags & refused else _address_if_plain(lent.tensor, dtype, device)
        finally:
            if lent.deleter:
                dlpack.Deleter(lent.deleter)(ctypes.addressof(lent))

    def stream() -> int:
        return output(ctypes.c_void_p, current_stream, *dlpack.device_of(device)).value or 0

    return Producer(address, stream, ctypes.addressof(table))


def _address_if_plain(tensor: DLTensor, dtype: np.dtype[Any] | None, device: Device) -> int:
    shape = tuple(tensor.shape[: tensor.ndim])
    is_plain = (
        (dtype is None or dlpack.dtype_of(tensor) == dtype)
        and (tensor.device_type, tensor.device_id) == dlpack.device_of(device)
        and (not tensor.strides or tuple(tensor.strides[: tensor.ndim]) == dense(shape, 1).strides)
        # Only an address can be moved.
        and (not tensor.byte_offset or device._has_addresses)
    )
    return tensor.data + tensor.byte_offset if is_plain and tensor.data else 0
