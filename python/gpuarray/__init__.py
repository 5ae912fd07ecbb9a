"""Compile and launch GPU kernels on CUDA, OpenCL and CPUs, with every argument checked.

    axpy = gpuarray.Kernel(source, "axpy")
    x = gpuarray.asarray(numpy.arange(1000, dtype="float32"))
    y = gpuarray.zeros(x.shape, "float32")
    axpy(x.size, 2.0, x, y, n=x.size)
    print(y.numpy())

Importing the package loads no library and opens no device.
"""

# ruff: noqa: F403
import builtins as _builtins
import importlib as _importlib
import typing as _typing
from math import e, inf, nan, pi

from ._arrays import data_types as _data_types
from ._arrays import filled as _filled
from ._arrays import functions as _functions
from ._arrays import manipulation as _manipulation
from ._arrays import other_libraries as _other_libraries
from ._arrays import products as _products
from ._arrays import selection as _selection
from ._arrays import sorting as _sorting
from ._arrays import statistics as _statistics
from ._arrays.array import Array
from ._arrays.creation import asarray, empty, from_dlpack, zeros
from ._arrays.data_types import *
from ._arrays.filled import *
from ._arrays.functions import *
from ._arrays.host_memory import pinned_empty
from ._arrays.manipulation import *
from ._arrays.numpy_protocols import API_VERSIONS as _API_VERSIONS
from ._arrays.products import *
from ._arrays.selection import *
from ._arrays.sorting import *
from ._arrays.statistics import *
from ._arrays.transfers import copy_async, memset_async
from ._capi import abi as _abi
from ._capi.errors import CompileError, DeviceError, KernelError, UnavailableError, UnsupportedError
from ._runtime.context import Context, PoolInfo, default_context
from ._runtime.device import (
    Device,
    DeviceFlags,
    backends,
    choose_device,
    devices,
    find_device,
    set_device,
    set_device_order,
)
from ._runtime.settings import Settings
from ._runtime.stream import Event, Stream
from ._runtime.trace import trace

if _typing.TYPE_CHECKING:
    from . import fft as fft
    from . import random as random
    from ._arrays.communicator import Communicator
    from ._arrays.fused import ElementwiseKernel, ReductionKernel
    from ._kernels.graph import Graph
    from ._kernels.kernel import Kernel
    from ._kernels.local import local
    from ._kernels.parameters import Parameter
    from ._kernels.program import Program
    from ._kernels.signature import Occupancy, Signature
    from ._kernels.tuning import Trial, Tuning
    from ._runtime.cache import CacheInfo, cache_info, clear_cache
    from ._tracing.decorator import fuse

# The module of each name that is imported when it is first used, since few programs need them all.
_ON_FIRST_USE = {
    "CacheInfo": "._runtime.cache",
    "Communicator": "._arrays.communicator",
    "ElementwiseKernel": "._arrays.fused",
    "Graph": "._kernels.graph",
    "Kernel": "._kernels.kernel",
    "Occupancy": "._kernels.signature",
    "Parameter": "._kernels.parameters",
    "Program": "._kernels.kernel",
    "ReductionKernel": "._arrays.fused",
    "Signature": "._kernels.signature",
    "Trial": "._kernels.tuning",
    "Tuning": "._kernels.tuning",
    "cache_info": "._runtime.cache",
    "clear_cache": "._runtime.cache",
    "fft": ".fft",
    "fuse": "._tracing.decorator",
    "local": "._kernels.local",
    "random": ".random",
}

__version__ = _abi.GPUARRAY_VERSION

__array_api_version__ = _API_VERSIONS[-1]
newaxis = None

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
    "KernelError",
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
    "asarray",
    "backends",
    "cache_info",
    "choose_device",
    "clear_cache",
    "copy_async",
    "default_context",
    "devices",
    "e",
    "empty",
    "find_device",
    "from_dlpack",
    "fuse",
    "inf",
    "local",
    "memset_async",
    "nan",
    "newaxis",
    "pi",
    "pinned_empty",
    "set_device",
    "set_device_order",
    "trace",
    "zeros",
]
# `from gpuarray import *` leaves Python's own sum, max and the like alone.
__all__ += [
    _name
    for _module in (
        _data_types,
        _filled,
        _functions,
        _manipulation,
        _products,
        _selection,
        _sorting,
        _statistics,
    )
    for _name in _module.__all__
    if _name in ("abs", "divmod") or not hasattr(_builtins, _name)
]


class _LateModule:
    """Stands for a module, which is imported when one of its names is first used."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> _typing.Any:
        found = getattr(_importlib.import_module(self._module, __name__), name)
        return vars(self).setdefault(name, found)


if _typing.TYPE_CHECKING:
    from ._interop import export as _export
    from ._interop import foreign as _foreign
else:
    _export, _foreign = _LateModule("._interop.export"), _LateModule("._interop.foreign")
_other_libraries.importer, _other_libraries.exporter = _foreign, _export

# Tracebacks and pickles then name these as users import them.
for _named in (CompileError, DeviceError, KernelError, UnavailableError, UnsupportedError, asarray):
    _named.__module__ = __name__


def __dir__() -> list[str]:
    return sorted({*globals(), *_ON_FIRST_USE})


if not _typing.TYPE_CHECKING:  # To a type checker it would make every name valid.

    def __getattr__(name):
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _importlib.import_module(_ON_FIRST_USE[name], __name__)
        is_module = module.__name__ == f"{__name__}.{name}"
        return globals().setdefault(name, module if is_module else getattr(module, name))
