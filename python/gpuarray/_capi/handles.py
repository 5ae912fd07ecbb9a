"""C handles that are released when Python drops them."""

import ctypes
import sys
from collections.abc import Callable
from typing import TypeVar

from . import abi
from .array_calls import array_calls
from .library import lib

Handle = TypeVar("Handle", bound="ctypes.c_void_p | ctypes.c_char_p | ctypes.Structure")


def _finalizer(release: str, *, by_address: bool = False) -> Callable[..., None]:
    # Releasing can wait for the device, and an exiting process has nothing to gain from it.
    def finalize(handle: ctypes.c_void_p, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting():
            getattr(lib, release)(ctypes.addressof(handle) if by_address else handle)

    return finalize


class ContextHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpucontext_deref")


class StreamHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpustream_release")


class EventHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpuevent_release")


class BufferHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpudata_release")


class ProgramHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpuprogram_release")


class GraphHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpugraph_release")


class ElementwiseHandle(ctypes.c_void_p):
    __del__ = _finalizer("GpuElemwise_free")


class ExpressionHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpuexpr_free")


class ReductionHandle(ctypes.c_void_p):
    __del__ = _finalizer("GpuReduction_free")


class CommunicatorHandle(ctypes.c_void_p):
    __del__ = _finalizer("gpucomm_free")


class KernelHandle(abi.GpuKernel):
    __del__ = _finalizer("GpuKernel_clear", by_address=True)


class ArrayHandle(abi.GpuArray):
    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting():
            array_calls.clear(self)


def create(kind: type[Handle], function: Callable[..., None], *args: object) -> Handle:
    """Calls a function whose first parameter receives a new handle."""
    handle = kind()
    function(ctypes.byref(handle), *args)
    return handle
