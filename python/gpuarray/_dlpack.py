"""DLPack's structs and numbers."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

VERSION = (1, 0)
CPU, CUDA, CUDA_HOST, OPENCL, CUDA_MANAGED = 1, 2, 3, 4, 13
DEVICE_TYPES = {"cuda": CUDA, "opencl": OPENCL}
READ_ONLY, COPIED = 0x1, 0x2

_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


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
        """Types that NumPy lacks, such as bfloat16, become plain bytes of the same size."""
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


# Prototypes of our own, since those on ctypes.pythonapi are shared with every other package.
_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_contents = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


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
