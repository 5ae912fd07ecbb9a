"""DLPack's devices, types and capsules."""

import ctypes
import functools
import re
import sys
from collections.abc import Callable
from ctypes import c_int32, c_void_p
from typing import Any

import numpy as np

from .._capi import dlpack_abi as abi
from .._runtime.device import Device, devices
from .._runtime.dtypes import bfloat16, is_bfloat16

Tensor, Versioned = abi.DLTensor, abi.DLManagedTensorVersioned

VERSION = (1, 0)
CPU, CUDA, CUDA_HOST, CUDA_MANAGED = abi.kDLCPU, abi.kDLCUDA, abi.kDLCUDAHost, abi.kDLCUDAManaged
READ_ONLY, COPIED = abi.DLPACK_FLAG_BITMASK_READ_ONLY, abi.DLPACK_FLAG_BITMASK_IS_COPIED

UINT, BFLOAT = abi.kDLUInt, abi.kDLBfloat
_KINDS = {abi.kDLInt: "i", UINT: "u", abi.kDLFloat: "f", abi.kDLComplex: "c", abi.kDLBool: "b"}


def numbered_devices(device_type: int) -> list[Device]:
    """The devices of a DLPack type, in the order of their DLPack ids."""
    found = [device for device in devices() if device._dlpack_type == device_type]
    return sorted(found, key=lambda device: [*map(int, re.findall(r"\d+", device.id))])


def has_device(device: Device) -> bool:
    return device._dlpack_type is not None


@functools.cache
def device_of(device: Device) -> tuple[int, int]:
    if device._dlpack_type is None:
        raise BufferError(f"DLPack has no device type for {device.id}")
    return device._dlpack_type, numbered_devices(device._dlpack_type).index(device)


def type_of(dtype: np.dtype[Any] | None) -> tuple[int, int]:
    """The code and the bits of a type, and no bits if DLPack lacks it."""
    if dtype is not None and is_bfloat16(dtype):
        return BFLOAT, 16
    codes = [code for code, kind in _KINDS.items() if dtype is not None and dtype.kind == kind]
    return (codes[0], 8 * dtype.itemsize) if codes and dtype is not None else (0, 0)


def dtype_of(tensor: abi.DLTensor) -> np.dtype[Any]:
    """Types that NumPy lacks, such as float8, become plain bytes of the same size."""
    if (tensor.code, tensor.bits, tensor.lanes) == (BFLOAT, 16, 1):
        return bfloat16()
    size, rest = divmod(tensor.bits * tensor.lanes, 8)
    if rest:
        raise TypeError(f"elements of {tensor.bits * tensor.lanes} bits are not supported")
    known = tensor.lanes == 1 and (tensor.code, size) != (abi.kDLComplex, 4)
    return np.dtype(f"{_KINDS.get(tensor.code, 'V') if known else 'V'}{size}")


# Two functions of a DLPackExchangeAPI, as calls that keep the GIL and raise what they set.
Lend = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, c_void_p)
CurrentStream = ctypes.PYFUNCTYPE(ctypes.c_int, c_int32, c_int32, c_void_p)

# Prototypes of our own, since those on ctypes.pythonapi are shared with every other package.
_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_contents = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_rename = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_SetName", ctypes.pythonapi)
)
Deleter = ctypes.PYFUNCTYPE(None, c_void_p)
# A capsule points to its name, and does not copy it.
_USED = {b"dltensor": b"used_dltensor", b"dltensor_versioned": b"used_dltensor_versioned"}


@functools.lru_cache(256)
def exchange(kind: type) -> abi.DLPackExchangeAPI | None:
    """The type's table in the version that is known here, if it has one."""
    capsule = getattr(kind, "__dlpack_c_exchange_api__", None)
    address = _contents(capsule, b"dlpack_exchange_api") if _is_capsule(capsule) else None
    while address and abi.DLPackExchangeAPI.from_address(address).major != VERSION[0]:
        address = abi.DLPackExchangeAPI.from_address(address).older
    return abi.DLPackExchangeAPI.from_address(address) if address else None


def _is_capsule(value: object) -> bool:
    return type(value).__name__ == "PyCapsule"


def capsule_of(value: Any, stream: int | None, copy: bool | None) -> object:
    """Asks a producer for its memory. One from before DLPack 1 has no options, and never copies."""
    options = {} if copy is None else {"copy": copy}
    try:
        capsule = value.__dlpack__(stream=stream, max_version=VERSION, **options)
    except TypeError:
        capsule = value.__dlpack__(stream=stream)
    if not _is_capsule(capsule) or _name(capsule) not in _USED:
        raise BufferError(f"{type(value).__name__}.__dlpack__ gave no unused capsule: {capsule!r}")
    if copy is False and opened(capsule).flags & COPIED:
        raise BufferError(f"this {type(value).__name__} cannot share its memory, and gave a copy")
    return capsule


class Consumed:
    """Takes over a capsule's tensor, and gives it back to its producer when it is dropped."""

    def __init__(self, capsule: object) -> None:
        name = _name(capsule)
        self._address = _contents(capsule, name)
        kind = abi.DLManagedTensor if name == b"dltensor" else Versioned
        deleter = kind.from_address(self._address).deleter
        self._deleter = Deleter(deleter) if deleter else None
        _rename(capsule, _USED[name])

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if self._deleter and not exiting():
            self._deleter(self._address)


def opened(capsule: object) -> abi.DLManagedTensorVersioned:
    """The capsule's contents: in place, or for an unversioned capsule, a copy with no flags."""
    if _name(capsule) == b"dltensor":
        return Versioned(tensor=tensor_of(capsule))
    contents = Versioned.from_address(_contents(capsule, b"dltensor_versioned"))
    if contents.major != VERSION[0]:
        raise BufferError(f"DLPack {contents.major} is not supported, only {VERSION[0]}")
    return contents


def tensor_of(capsule: object) -> abi.DLTensor:
    """The capsule's tensor, in place."""
    if _name(capsule) == b"dltensor":
        return Tensor.from_address(_contents(capsule, b"dltensor"))
    tensor: abi.DLTensor = opened(capsule).tensor
    return tensor
