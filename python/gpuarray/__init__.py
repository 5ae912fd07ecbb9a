"""Compile and launch GPU kernels on CUDA and OpenCL, with every argument checked.

    axpy = gpuarray.Kernel(source, "axpy")
    x = gpuarray.asarray(numpy.arange(1000, dtype="float32"))
    y = gpuarray.zeros(x.shape, "float32")
    axpy(x.size, 2.0, x, y, n=x.size)
    print(y.numpy())

Importing the package loads no library and opens no device.
"""

# ruff: noqa: F405
from ._array import Array
from ._cache import CacheInfo, cache_info, clear_cache
from ._communicator import Communicator
from ._context import Context, PoolInfo, default_context
from ._creation import asarray, empty, from_dlpack, zeros
from ._device import (
    Device,
    DeviceFlags,
    backends,
    choose_device,
    devices,
    find_device,
    set_device,
    set_device_order,
)
from ._errors import CompileError, DeviceError, UnavailableError, UnsupportedError
from ._functions import *  # noqa: F403
from ._fused import ElementwiseKernel, ReductionKernel
from ._graph import Graph
from ._host_memory import pinned_empty
from ._kernel import Kernel
from ._local import local
from ._matmul import matmul
from ._parameters import Parameter
from ._program import Program
from ._settings import Settings
from ._signature import Occupancy, Signature
from ._stream import Event, Stream
from ._trace import trace
from ._transfers import copy_async, memset_async
from ._tuning import Trial, Tuning
from ._ufuncs import where

__version__ = "1.0.0"

__all__ = [
    "Array",
    "CacheInfo",
    "Communicator",
    "CompileError",
    "Context",
    "Device",
    "DeviceError",
    "DeviceFlags",
    "ElementwiseKernel",
    "Event",
    "Graph",
    "Kernel",
    "Occupancy",
    "Parameter",
    "PoolInfo",
    "Program",
    "ReductionKernel",
    "Settings",
    "Signature",
    "Stream",
    "Trial",
    "Tuning",
    "UnavailableError",
    "UnsupportedError",
    "abs",
    "absolute",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asarray",
    "backends",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "cache_info",
    "cbrt",
    "ceil",
    "choose_device",
    "clear_cache",
    "conj",
    "conjugate",
    "copy_async",
    "copysign",
    "cos",
    "cosh",
    "default_context",
    "deg2rad",
    "devices",
    "divide",
    "divmod",
    "empty",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "find_device",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "from_dlpack",
    "greater",
    "greater_equal",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "local",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "matmul",
    "maximum",
    "memset_async",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "not_equal",
    "pinned_empty",
    "positive",
    "power",
    "rad2deg",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "set_device",
    "set_device_order",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trace",
    "true_divide",
    "trunc",
    "where",
    "zeros",
]

# Tracebacks then name the errors as users import them.
for _error in (CompileError, DeviceError, UnavailableError, UnsupportedError):
    _error.__module__ = __name__
