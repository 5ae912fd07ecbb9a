"""Lends arrays to other libraries, through DLPack and the CUDA array interface."""

from __future__ import annotations

import ctypes
import operator
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .._arrays.host_memory import Lease
from .._arrays.sharing import share_of
from .._capi import abi
from .._capi.errors import UnsupportedError
from .._capi.handles import BufferHandle, create
from .._capi.library import lib, native_memory, output
from .._runtime.dtypes import is_bfloat16
from . import dlpack
from .foreign_streams import LEGACY, ForeignStream, current_streams, lasting, wrapped

if TYPE_CHECKING:
    from .._arrays.array import Array
    from .._runtime.device import Device

_UNORDERED = -1


class _Lent:
    """While this lives, another library may use the array on `streams`, and after it on any.

    Those streams follow the work that is queued on the array. The ones that the library can hold on
    to stay ordered with it, both ways.
    """

    def __init__(self, array: Array, streams: Iterable[int], flags: int = 0) -> None:
        self._shares: list[BufferHandle] = []
        self._streams: list[ForeignStream] = []
        self.streams, self._mark = frozenset(streams), share_of(array)
        for native in self.streams:
            kept = lasting(array.context, native)
            stream = kept or wrapped(array.context, native)
            lib.gpudata_use(array._handle.data, stream.handle, True)
            self._streams += [kept] if kept else []
        for handle in [stream.handle.value for stream in self._streams] or [None]:
            arguments = array._handle.data, handle, abi.GA_SHARE_LENT | flags
            self._shares.append(create(BufferHandle, lib.gpudata_shared_view, *arguments))
        self.is_ordered = len(self._streams) == len(self.streams)

    def __del__(self) -> None:
        self._shares.clear()  # They use the streams.


def _native(array: Array) -> int:
    return native_memory(array._handle.data)


def _runs_backwards(array: Array) -> bool:
    axes = zip(array.shape, array.strides, strict=True)
    return bool(array.size) and any(size > 1 and step < 0 for size, step in axes)


def _check_forwards(array: Array) -> None:
    """PyTorch aborts the process on a negative stride, through either protocol."""
    if _runs_backwards(array):
        raise BufferError(
            f"{array._label} has a negative stride, {array.strides}; export its .copy()"
        )


def _forward_strides(array: Array) -> tuple[int, ...]:
    """One that is negative and passes the check is of an axis that has no second element."""
    return tuple(map(abs, array.strides))


def dlpack_device(device: Device) -> tuple[int, int]:
    return dlpack.device_of(device)


def to_dlpack(
    array: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    wanted_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    if is_bfloat16(array.dtype):
        # NumPy makes the capsule, and refuses a type that is not its own.
        capsule = to_dlpack(array.view("uint16"), stream, max_version, wanted_device, copy)
        dlpack.tensor_of(capsule).code = dlpack.BFLOAT
        return capsule
    device = dlpack.device_of(array.context.device)
    is_on_host = array.context.device._is_the_host
    wants_host = wanted_device is not None and tuple(wanted_device) == (dlpack.CPU, 0)
    if wants_host and (not is_on_host or _runs_backwards(array)):
        return _for_the_host(array, max_version, copy)
    if wanted_device is not None and tuple(wanted_device) != device:
        raise BufferError(f"{array._label} is on DLPack device {device}, not {wanted_device}")
    consumer = LEGACY if stream is None else operator.index(stream)
    if not _UNORDERED <= consumer < 1 << 64:
        raise ValueError(f"stream must be None, -1 or a stream's handle, got {consumer}")
    if copy:
        array = array.copy()
    _check_forwards(array)

    is_ordered, is_cuda = consumer != _UNORDERED, device[0] == dlpack.CUDA
    if is_ordered and not is_cuda:
        array.synchronize()
    flags = abi.GA_SHARE_HOST if is_ordered and is_on_host else 0
    lent = _Lent(array, {LEGACY, consumer} if is_ordered and is_cuda else (), flags)
    capsule = _capsule(array, lent, device, max_version)
    if copy:
        dlpack.opened(capsule).flags |= dlpack.COPIED
    return capsule


def _for_the_host(array: Array, max_version: tuple[int, int] | None, copy: bool | None) -> Any:
    if not copy and not _runs_backwards(array):
        try:
            return array.host_view().__dlpack__(max_version=max_version)
        except (ValueError, UnsupportedError):
            pass
    if copy is False:
        raise BufferError(f"{array._label} cannot be given to the host without a copy")
    capsule = array.numpy().__dlpack__(max_version=max_version)
    dlpack.opened(capsule).flags |= dlpack.COPIED
    return capsule


def _capsule(
    array: Array, lent: _Lent, device: tuple[int, int], max_version: tuple[int, int] | None
) -> Any:
    """NumPy makes the capsule, from a stand-in that it never reads, and it is then corrected.

    That leaves the deleter in C, safe on any thread and while the interpreter exits.
    """
    lease = Lease(lent, array)
    layout = array._layout._replace(strides=_forward_strides(array))
    capsule = lease.ndarray(id(lease), layout, array.dtype, array.writeable).__dlpack__(
        max_version=max_version
    )
    tensor = dlpack.tensor_of(capsule)
    tensor.device_type, tensor.device_id = device
    if not array.size:
        tensor.data, tensor.byte_offset = None, 0
    elif array.context.device._has_addresses:
        tensor.data, tensor.byte_offset = _native(array) + layout.offset, 0
    else:
        tensor.data, tensor.byte_offset = _native(array), layout.offset
    return capsule


# By the id of each living array whose interface was read. Its consumers keep that array alive, and
# do not say when they are done.
_described: dict[int, _Lent] = {}


def cuda_array_interface(array: Array) -> dict[str, Any]:
    if not array.context.device._has_cuda_handles:
        raise AttributeError(f"{array._label} is not on a CUDA device")
    _check_forwards(array)
    # A consumer does not name its stream, and PyTorch does not wait for the one named here.
    streams = {LEGACY, *current_streams(array.context)}
    lent = _described.get(id(array))
    if lent is None:
        weakref.finalize(array, _described.pop, id(array), None).atexit = False
    if lent is None or lent.streams != streams or not lent.is_ordered:
        _described[id(array)] = _Lent(array, streams)
    address = _native(array) + array._layout.offset if array.size else 0
    return {
        "version": 3,
        "shape": array.shape,
        "strides": None if array.contiguous else _forward_strides(array),
        "typestr": array.dtype.str,
        "descr": array.dtype.descr,
        "data": (address, not array.writeable),
        "stream": output(ctypes.c_void_p, lib.gpustream_native, array.context._stream).value,
    }
