"""DLPack's structs, numbers and capsules."""

import ctypes
import functools
import sys
from collections.abc import Callable
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

from .._runtime.device import Device, devices
from .._runtime.dtypes import bfloat16, is_bfloat16

VERSION = (1, 0)
CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED = 1, 2, 3, 4, 13
_DEVICE_TYPES = {"cuda": CUDA, "opencl": OPENCL}
READ_ONLY, COPIED = 0x1, 0x2

UINT, BFLOAT = 1, 4
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


def numbered_devices(backend: str) -> list[Device]:
    """A backend's devices, in the order of their DLPack ids."""
    found = [device for device in devices() if device.backend == backend]
    return sorted(found, key=lambda device: [*map(int, device.id[len(backend) :].split(":"))])


def has_device(device: Device) -> bool:
    return device.backend in _DEVICE_TYPES


@functools.cache
def device_of(device: Device) -> tuple[int, int]:
    if not has_device(device):
        raise BufferError(f"DLPack has no device type for {device.id}")
    return _DEVICE_TYPES[device.backend], numbered_devices(device.backend).index(device)


def type_of(dtype: np.dtype[Any] | None) -> tuple[int, int]:
    """The code and the bits of a type, and no bits if DLPack lacks it."""
    if dtype is not None and is_bfloat16(dtype):
        return BFLOAT, 16
    codes = [code for code, kind in _KINDS.items() if dtype is not None and dtype.kind == kind]
    return (codes[0], 8 * dtype.itemsize) if codes and dtype is not None else (0, 0)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )

    def dtype(self) -> np.dtype[Any]:
        """Types that NumPy lacks, such as float8, become plain bytes of the same size."""
        if (self.code, self.bits, self.lanes) == (BFLOAT, 16, 1):
            return bfloat16()
        size, rest = divmod(self.bits * self.lanes, 8)
        if rest:
            raise TypeError(f"elements of {self.bits * self.lanes} bits are not supported")
        known = self.lanes == 1 and (self.code, size) != (5, 4)
        return np.dtype(f"{_KINDS.get(self.code, 'V') if known else 'V'}{size}")


class Versioned(ctypes.Structure):
    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", c_void_p),
        ("deleter", c_void_p),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


class _Unversioned(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("manager", c_void_p), ("deleter", c_void_p))


class Exchange(ctypes.Structure):
    """The table of C functions that a producer's type may have. Each needs the GIL."""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("older", c_void_p),
        ("allocate", c_void_p),
        ("lend", ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, c_void_p)),
        ("adopt", c_void_p),
        ("describe", c_void_p),
        ("current_stream", ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int, c_int32, c_void_p)),
    )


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
def exchange(kind: type) -> Exchange | None:
    """The type's table in the version that is known here, if it has one."""
    capsule = getattr(kind, "__dlpack_c_exchange_api__", None)
    address = _contents(capsule, b"dlpack_exchange_api") if _is_capsule(capsule) else None
    while address and Exchange.from_address(address).major != VERSION[0]:
        address = Exchange.from_address(address).older
    return Exchange.from_address(address) if address else None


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
        kind = _Unversioned if name == b"dltensor" else Versioned
        deleter = kind.from_address(self._address).deleter
        self._deleter = Deleter(deleter) if deleter else None
        _rename(capsule, _USED[name])

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if self._deleter and not exiting():
            self._deleter(self._address)


def opened(capsule: object) -> Versioned:
    """The capsule's contents: in place, or for an unversioned capsule, a copy with no flags."""
    if _name(capsule) == b"dltensor":
        return Versioned(tensor=tensor_of(capsule))
    contents = Versioned.from_address(_contents(capsule, b"dltensor_versioned"))
    if contents.major != VERSION[0]:
        raise BufferError(f"DLPack {contents.major} is not supported, only {VERSION[0]}")
    return contents


def tensor_of(capsule: object) -> Tensor:
    """The capsule's tensor, in place."""
    if _name(capsule) == b"dltensor":
        return Tensor.from_address(_contents(capsule, b"dltensor"))
    tensor: Tensor = opened(capsule).tensor
    return tensor
