"""Compile and launch GPU kernels on CUDA and OpenCL, with every argument checked.

    axpy = gpuarray.Kernel(source, "axpy")
    x = gpuarray.asarray(numpy.arange(1000, dtype="float32"))
    y = gpuarray.zeros(x.shape, "float32")
    axpy(x.size, 2.0, x, y, n=x.size)
    print(y.numpy())

Importing the package loads no library and opens no device.
"""

# ruff: noqa: F405
import importlib as _importlib
import typing as _typing

from ._arrays import other_libraries as _other_libraries
from ._arrays.array import Array
from ._arrays.creation import asarray, empty, from_dlpack, zeros
from ._arrays.functions import *  # noqa: F403
from ._arrays.host_memory import pinned_empty
from ._arrays.matmul import matmul
from ._arrays.transfers import copy_async, memset_async
from ._arrays.ufuncs import where
from ._capi.errors import CompileError, DeviceError, UnavailableError, UnsupportedError
from ._interop import export as _export
from ._interop import foreign as _foreign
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
    "local": "._kernels.local",
}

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

_other_libraries.importer, _other_libraries.exporter = _foreign, _export

# Tracebacks then name the errors as users import them.
for _error in (CompileError, DeviceError, UnavailableError, UnsupportedError):
    _error.__module__ = __name__


def __dir__() -> list[str]:
    return sorted({*globals(), *_ON_FIRST_USE})


if not _typing.TYPE_CHECKING:  # To a type checker it would make every name valid.

    def __getattr__(name):
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _importlib.import_module(_ON_FIRST_USE[name], __name__)
        is_module = module.__name__ == f"{__name__}.{name}"
        return globals().setdefault(name, module if is_module else getattr(module, name))
