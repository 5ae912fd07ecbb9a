"""Launches whose arguments were checked beforehand."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NoReturn

from .._capi import abi, extension
from .._capi.handles import KernelHandle
from .._capi.library import error, shared_library
from .._runtime.interception import traceable, tracers


class _Outcomes(dict[int, None]):
    """Looking a code up here raises its error, and runs no Python code for a success."""

    def __missing__(self, code: int) -> NoReturn:
        raise error(code)


@functools.cache
def _launch() -> Any:
    function = shared_library()["GpuKernel_submit"]
    function.restype = _Outcomes({0: None}).__getitem__
    return function


def staged_launch(handle: KernelHandle, kept: object) -> Callable[[], None]:
    """Launches what was staged on `handle`: with the compiled module, with no Python around it."""
    call = abi.gpucall(kernel=ctypes.POINTER(abi.GpuKernel)(handle))
    submit, pointer = _launch(), ctypes.byref(call)

    @traceable
    def bound_launch() -> None:
        submit(pointer)

    vars(bound_launch)["kept"] = handle, kept
    if (module := extension.compiled_module()) is None:
        return bound_launch
    addresses = ctypes.cast(submit, ctypes.c_void_p).value, ctypes.addressof(call)
    compiled: Callable[[], None] = module.make_staged(*addresses, error, tracers, bound_launch)
    return compiled
