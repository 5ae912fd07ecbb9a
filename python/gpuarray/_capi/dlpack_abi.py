"""DLPack's constants and structs.

scripts/declarations.py writes this file from python/fast_call/dlpack.h.
"""

# fmt: off
# ruff: noqa: E501, RUF100

import ctypes as c

kDLCPU = 1
kDLCUDA = 2
kDLCUDAHost = 3
kDLOpenCL = 4
kDLCUDAManaged = 13
kDLInt = 0
kDLUInt = 1
kDLFloat = 2
kDLBfloat = 4
kDLComplex = 5
kDLBool = 6
DLPACK_FLAG_BITMASK_IS_COPIED = 2
DLPACK_FLAG_BITMASK_READ_ONLY = 1


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class DLManagedTensor(c.Structure):
    _fields_ = (
        ("tensor", DLTensor),
        ("manager", c.c_void_p),
        ("deleter", c.c_void_p),
    )


class DLManagedTensorVersioned(c.Structure):
    _fields_ = (
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("manager", c.c_void_p),
        ("deleter", c.c_void_p),
        ("flags", c.c_uint64),
        ("tensor", DLTensor),
    )


class DLPackExchangeAPI(c.Structure):
    _fields_ = (
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("older", c.c_void_p),
        ("allocate", c.c_void_p),
        ("lend", c.c_void_p),
        ("adopt", c.c_void_p),
        ("describe", c.c_void_p),
        ("current_stream", c.c_void_p),
    )
