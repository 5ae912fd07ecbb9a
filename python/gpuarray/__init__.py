"""Compile and launch GPU kernels on CUDA and OpenCL, with every argument checked.

    axpy = gpuarray.Kernel(source, "axpy")
    x = gpuarray.asarray(numpy.arange(1000, dtype="float32"))
    y = gpuarray.zeros(x.shape, "float32")
    axpy(x.size, 2.0, x, y, n=x.size)
    print(y.numpy())

Importing the package loads no library and opens no device.
"""

from ._array import Array
from ._cache import CacheInfo, cache_info, clear_cache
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
from ._graph import Graph
from ._host_memory import pinned_empty
from ._kernel import Kernel
from ._parameters import Parameter
from ._program import Program
from ._settings import Settings
from ._signature import Occupancy, Signature
from ._stream import Event, Stream
from ._trace import trace
from ._transfers import copy_async, memset_async

__version__ = "1.0.0"

__all__ = [
    "Array",
    "CacheInfo",
    "CompileError",
    "Context",
    "Device",
    "DeviceError",
    "DeviceFlags",
    "Event",
    "Graph",
    "Kernel",
    "Occupancy",
    "Parameter",
    "PoolInfo",
    "Program",
    "Settings",
    "Signature",
    "Stream",
    "UnavailableError",
    "UnsupportedError",
    "asarray",
    "backends",
    "cache_info",
    "choose_device",
    "clear_cache",
    "copy_async",
    "default_context",
    "devices",
    "empty",
    "find_device",
    "from_dlpack",
    "memset_async",
    "pinned_empty",
    "set_device",
    "set_device_order",
    "trace",
    "zeros",
]

# Tracebacks then name the errors as users import them.
for _error in (CompileError, DeviceError, UnavailableError, UnsupportedError):
    _error.__module__ = __name__
