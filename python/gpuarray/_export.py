"""Lends arrays to other libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import operator
from typing import TYPE_CHECKING, Any

from . import _dlpack
from ._device import Device, devices
from ._foreign_streams import LEGACY, hand_over
from ._host_memory import Lease
from ._library import lib, output, unchecked

if TYPE_CHECKING:
    from ._array import Array

_UNORDERED = -1


def numbered_devices(backend: str) -> list[Device]:
    """A backend's devices, in the order of their DLPack ids."""
    found = [device for device in devices() if device.backend == backend]
    return sorted(found, key=lambda device: [*map(int, device.id[len(backend) :].split(":"))])


def dlpack_device(device: Device) -> tuple[int, int]:
    if device.backend not in _dlpack.DEVICE_TYPES:
        raise BufferError(f"DLPack has no device type for {device.id}")
    return _dlpack.DEVICE_TYPES[device.backend], numbered_devices(device.backend).index(device)


def _native(array: Array) -> int:
    """The buffer's CUdeviceptr or cl_mem."""
    return ctypes.c_size_t.from_address(array._handle.data).value


def dlpack(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    wanted_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    device = dlpack_device(array.context.device)
    if wanted_device is not None and tuple(wanted_device) != device:
        if tuple(wanted_device) != (_dlpack.CPU, 0) or copy is False:
            raise BufferError(f"{array!r} is on DLPack device {device}, not {wanted_device}")
        capsule = array.numpy().__dlpack__(max_version=max_version)
        _dlpack.opened(capsule).flags |= _dlpack.COPIED
        return capsule

    consumer = LEGACY if stream is None else operator.index(stream)
    if not _UNORDERED <= consumer < 1 << 64:
        raise ValueError(f"stream must be None, -1 or a stream's handle, got {consumer}")
    if copy:
        array = array.copy()
    with array.context.device._lock:
        capsule = _capsule(array, device, max_version)
    if consumer != _UNORDERED and device[0] == _dlpack.CUDA:
        hand_over(array, consumer)
    elif consumer != _UNORDERED:
        array.synchronize()
    if copy:
        _dlpack.opened(capsule).flags |= _dlpack.COPIED
    return capsule


def _capsule(array: Array, device: tuple[int, int], max_version: tuple[int, int] | None) -> Any:
    """NumPy makes the capsule, from a stand-in that it never reads, and it is then corrected.

    That leaves the deleter in C, safe on any thread and while the interpreter exits.
    """
    # The block must not be reused before the consumer's work on the legacy stream is done.
    lease = Lease(array.context, lambda: unchecked.gpudata_use(array._handle.data, None, True))
    lib.gpudata_poll(array._handle.data, 0.0, ctypes.byref(ctypes.c_int()))  # Fails after a reset.
    layout = array._layout
    capsule = lease.ndarray(id(lease), layout, array.dtype, array.writeable).__dlpack__(
        max_version=max_version
    )
    tensor = _dlpack.tensor_of(capsule)
    tensor.device_type, tensor.device_id = device
    if device[0] == _dlpack.CUDA:
        tensor.data, tensor.byte_offset = _native(array) + layout.offset, 0
    else:
        tensor.data, tensor.byte_offset = _native(array), layout.offset
    return capsule


def cuda_array_interface(array: Array) -> dict[str, Any]:
    if array.context.device.backend != "cuda":
        raise AttributeError(f"{array!r} is not on a CUDA device")
    hand_over(array, LEGACY)
    address = _native(array) + array._layout.offset if array.size else 0
    return {
        "version": 3,
        "shape": array.shape,
        "strides": None if array.contiguous else array.strides,
        "typestr": array.dtype.str,
        "descr": array.dtype.descr,
        "data": (address, not array.writeable),
        "stream": output(ctypes.c_void_p, lib.gpustream_native, array.context._stream).value,
    }
