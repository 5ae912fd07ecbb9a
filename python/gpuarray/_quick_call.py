"""Writes, for one signature, the function that checks and launches with the least work.

It handles what a loop of launches passes: numbers and Arrays, by position. It costs a test for each
argument, one `pack` and one foreign call. Everything else, every mistake included, goes to the
general path, which alone words the errors.
"""

from __future__ import annotations

import ctypes
import functools
import struct
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _abi
from ._geometry import geometry
from ._handles import KernelHandle
from ._library import error, shared_library
from ._parameters import Parameter
from ._signature import Signature

# What is packed is a gpucall, a gpulaunch and the arguments. Each item costs time, so the fields
# that never change go in as one string.
_TEMPLATE = """
def call({parameters} *more, n=None, grid=None, block=None, shared=0, stream=None, **named):
    try:
        if more or named or not ({checks}):
            raise ValueError
        head = plain_head if stream is None else head_on(stream._order_address)
        if type(grid) is int and type(block) is int and grid and block:
            packed = pack_shape(head, grid, block, shared, {values})
        elif grid is None and block is None and type(n) is int:
            packed = pack_n(head, {schedule}, n, shared, {values})
        else:
            packed = pack_any(head, shape_bytes(n, grid, block), shared, {values})
    except Exception:
        pass
    else:
        if code := submit(packed):
            raise error(code)
        return
    general(given({names} *more), named, n, grid, block, shared, stream)
"""

_ABSENT = object()
_INTEGERS = frozenset({int, bool, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}


def _check(index: int, parameter: Parameter, backend: str) -> str:
    name, dtype = f"a{index}", parameter.dtype
    if parameter.pointer and parameter.lanes == 3 and backend == "opencl":
        return f"{name}._ready is dtype{index} and {name}.shape[-1:] != (3,)"
    if parameter.pointer:
        return f"{name}._ready is " + ("not None" if dtype is None else f"dtype{index}")
    if dtype is None or parameter._format is None:
        return f"{name} is not absent"
    if dtype.kind == "b":
        return f"type({name}) is bool"
    usual, others = ("float", "reals") if dtype.kind == "f" else ("int", "integers")
    return f"(type({name}) is {usual} or type({name}) in {others})"


def _value(index: int, parameter: Parameter) -> str:
    if parameter.pointer:
        return f"a{index}._buffer"
    return f"a{index}" if parameter._format else f"packed{index}(a{index})"


def _arguments_format(signature: Signature) -> str:
    codes, end = "", 0
    for parameter in signature.parameters:
        codes += f"{parameter._offset - end}x{parameter._format or f'{parameter._size}s'}"
        end = parameter._offset + parameter._size
    return f"{codes}{signature._packed_size - end}x"


def _head(kernel: KernelHandle, packed_size: int, order: int) -> bytes:
    """The gpucall, and the first field of the gpulaunch."""
    size = ctypes.sizeof(_abi.gpulaunch)
    call = _abi.gpucall(kernel=ctypes.addressof(kernel), order=order, rest_size=size + packed_size)
    return bytes(call) + bytes(ctypes.c_size_t(size))


def _given(*args: object) -> list[object]:
    return [value for value in args if value is not _ABSENT]


@functools.lru_cache(maxsize=1024, typed=True)
def _shape_bytes(n: Any, grid: Any, block: Any) -> bytes:
    return bytes(_abi.gpulaunch(**geometry(n, grid, block)._asdict()))[_abi.gpulaunch.nd.offset :]


@functools.lru_cache(maxsize=256)
def _compiled(count: int, checks: str, values: str) -> types.CodeType:
    source = _TEMPLATE.format(
        parameters="".join(f"a{index}=absent, " for index in range(count)) + "/," * (count > 0),
        names="".join(f"a{index}, " for index in range(count)),
        checks=checks,
        values=values,
        schedule=_abi.GA_LAUNCH_SCHEDULE,
    )
    return compile(source, "<kernel call>", "exec")


def quick_call(
    handle: KernelHandle, signature: Signature, backend: str, general: Callable[..., object]
) -> Callable[..., None]:
    numbered = list(enumerate(signature.parameters))
    head_on = functools.lru_cache(64)(functools.partial(_head, handle, signature._packed_size))

    def packer(launch: str) -> Callable[..., bytes]:
        """`launch` is the format of a gpulaunch from `nd` up to `shared`."""
        return struct.Struct(f"={len(head_on(0))}s{launch}Q32x{_arguments_format(signature)}").pack

    scope: dict[str, Any] = {
        "integers": _INTEGERS,
        "reals": _REALS,
        "plain_head": head_on(0),
        "head_on": head_on,
        "pack_n": packer("4xi48xQ16x"),
        "pack_shape": packer("8xQ16xQ40x"),
        "pack_any": packer("80s"),
        "shape_bytes": _shape_bytes,
        # With no argtypes, ctypes passes bytes without converting it.
        "submit": shared_library()["GpuKernel_submit"],
        "absent": _ABSENT,
        "given": _given,
        "error": error,
        "general": general,
    }
    for index, parameter in numbered:
        scope[f"dtype{index}"], scope[f"packed{index}"] = parameter.dtype, parameter._packed
    code = _compiled(
        len(numbered),
        " and ".join(_check(*item, backend) for item in numbered) or "True",
        "".join(f"{_value(*item)}, " for item in numbered),
    )
    exec(code, scope)  # The source holds only numbered names, and no text of the user's.
    call: Callable[..., None] = scope.pop("call")
    # Python keeps its look-ups of globals in the code, so kernels that shared it would be slower.
    call.__code__ = call.__code__.replace()
    return call
