"""The constants and structs of the public C headers, under their C names."""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_ssize_t,
    c_uint,
    c_void_p,
)
from typing import Any, ClassVar

GA_MEMORY_ERROR = 1
GA_VALUE_ERROR = 2
GA_IMPL_ERROR = 3
GA_INVALID_ERROR = 4
GA_SYS_ERROR = 6
GA_DEVSUP_ERROR = 8
GA_READONLY_ERROR = 9
GA_WRITEONLY_ERROR = 10
GA_UNALIGNED_ERROR = 12
GA_COPY_ERROR = 13
GA_NODEV_ERROR = 14
GA_XLARGE_ERROR = 17
GA_LOAD_ERROR = 18

GA_BUFFER_READ_ONLY = 0x01
GA_BUFFER_HOST = 0x08
GA_BUFFER_MANAGED = 0x20
GA_BUFFER_PROP_SIZE = 514
GA_CTX_PROP_QUEUED_WRITE = 64
GA_SHARE_LENT = 0x1
GA_SHARE_ANY_STREAM = 0x2
GA_SHARE_HOST = 0x4

GA_C_CONTIGUOUS = 0x0001
GA_F_CONTIGUOUS = 0x0002
GA_WRITEABLE = 0x0400
GA_C_ORDER = 0
GA_F_ORDER = 1

GE_SCALAR = 0x0001
GE_READ = 0x0002
GE_WRITE = 0x0004
GE_CONVERT_F16 = 0x0002
GE_BROADCAST = 0x0100
GE_PADSHAPE = 0x0400
GE_ALLOCATE = 0x0800

GA_REDUCE_SUM = 0
GA_REDUCE_PROD = 1
GA_REDUCE_MAX = 2
GA_REDUCE_MIN = 3
GA_REDUCE_ARGMIN = 4
GA_REDUCE_ARGMAX = 5
GA_REDUCE_ANY = 6
GA_REDUCE_ALL = 7
GA_REDUCE_MEAN = 8

GA_SUM = 0
GA_PROD = 1
GA_MAX = 2
GA_MIN = 3
GA_ENGINE_AUTO = 0
GA_ENGINE_VENDOR = 1
GA_ENGINE_MPI = 2

GA_DEVICE_FLAG_MAP_HOST = 0x08
GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY = 0x10

GA_USE_GRID_STRIDE = 0x8000
GA_PROGRAM_DEBUG = 0x1
GA_PROGRAM_OWN_STREAM = 0x2
GA_PARAM_POINTER = 0x1
GA_PARAM_CONST = 0x2
GA_PARAM_UNTYPED = 0x8
GA_PARAM_LOCAL = 0x10
GA_LAUNCH_SCHEDULE = 0x1
GA_LAUNCH_COOPERATIVE = 0x2
GA_TUNE_NO_STORE = 0x1


class Sized(ctypes.Structure):
    """A struct that begins with its own size."""

    _fields_: ClassVar[Any] = (("struct_size", c_size_t),)

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class gpuorder(Sized):
    _fields_ = (
        ("stream", c_void_p),
        ("wait_events", POINTER(c_void_p)),
        ("wait_event_count", c_size_t),
        ("wait_buffers", POINTER(c_void_p)),
        ("wait_buffer_count", c_size_t),
        ("done", c_void_p),
    )


class gpufield(Sized):
    _fields_ = (
        ("next", c_void_p),
        ("name", c_char_p),
        ("offset", c_size_t),
        ("size", c_size_t),
        ("typecode", c_int),
    )


class gpuparam(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("size", c_size_t),
        ("offset", c_size_t),
        ("typecode", c_int),
        ("flags", c_int),
        ("struct_bytes", c_size_t),
        ("fields", c_void_p),
    )


class gpukernel_info(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("param_count", c_size_t),
        ("packed_size", c_size_t),
        ("required_block", c_size_t * 3),
        ("has_last_local", c_size_t),
    )


class gpuoccupancy(Sized):
    _fields_ = (
        ("blocks", c_size_t),
        ("modelled_blocks", c_size_t),
        ("fraction", c_double),
        ("limited_by", c_int),
    )


class gpulaunch(Sized):
    _fields_ = (
        ("nd", c_uint),
        ("flags", c_int),
        ("grid", c_size_t * 3),
        ("block", c_size_t * 3),
        ("n", c_size_t * 3),
        ("shared", c_size_t),
        ("args", c_void_p),
        ("arg_count", c_size_t),
        ("packed", c_void_p),
        ("packed_size", c_size_t),
    )


class gpucall(Sized):
    _fields_ = (
        ("kernel", c_void_p),
        ("order", c_void_p),
        ("rest_size", c_size_t),
        ("natives", ctypes.c_uint64),
    )


class gpusource(Sized):
    _fields_ = (
        ("strings", POINTER(c_char_p)),
        ("lengths", POINTER(c_size_t)),
        ("string_count", c_size_t),
        ("path", c_char_p),
        ("options", POINTER(c_char_p)),
        ("include_dirs", POINTER(c_char_p)),
        ("defines", POINTER(c_char_p)),
        ("headers", POINTER(c_char_p)),
        ("instances", POINTER(c_char_p)),
        ("target", c_char_p),
        ("flags", c_int),
        ("link", POINTER(c_char_p)),
    )


class gputrial(Sized):
    _fields_ = (
        ("variant", c_size_t),
        ("grid", c_size_t * 3),
        ("block", c_size_t * 3),
        ("seconds", c_double),
        ("message", c_char_p),
        ("status", c_int),
    )


class gputune_options(Sized):
    _fields_ = (
        ("variants", POINTER(c_void_p)),
        ("launches", POINTER(c_void_p)),
        ("variant_count", c_size_t),
        ("tolerance", c_double),
        ("max_block", c_size_t),
        ("report", c_void_p),
        ("user", c_void_p),
        ("flags", c_int),
    )


class gpupool_info(Sized):
    _fields_ = (
        ("used_bytes", c_size_t),
        ("idle_bytes", c_size_t),
        ("peak_bytes", c_size_t),
        ("hits", c_size_t),
        ("misses", c_size_t),
    )


class gpucache_info(Sized):
    _fields_ = (
        ("path", c_char_p),
        ("entries", c_size_t),
        ("bytes", c_size_t),
        ("limit", c_size_t),
        ("memory_hits", c_size_t),
        ("disk_hits", c_size_t),
        ("compiles", c_size_t),
    )


class gpuarray_type(ctypes.Structure):
    _fields_ = (
        ("cluda_name", c_char_p),
        ("size", c_size_t),
        ("align", c_size_t),
        ("typecode", c_int),
    )


class GpuKernel(ctypes.Structure):
    _fields_ = (("k", c_void_p), ("args", c_void_p))


class GpuArray(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dimensions", POINTER(c_size_t)),
        ("strides", POINTER(c_ssize_t)),
        ("offset", c_size_t),
        ("nd", c_uint),
        ("flags", c_int),
        ("typecode", c_int),
    )


class gpuelemwise_arg(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("typecode", c_int), ("flags", c_int))


class gpureduction_source(Sized):
    _fields_ = (
        ("args", POINTER(gpuelemwise_arg)),
        ("arg_count", c_uint),
        ("total_type", c_int),
        ("map", c_char_p),
        ("combine", c_char_p),
        ("identity", c_char_p),
        ("finish", c_char_p),
        ("preamble", c_char_p),
    )
