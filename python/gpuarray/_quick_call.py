"""Writes, for one signature, the function that checks and launches with the least work.

It handles what a loop of launches passes: numbers and Arrays, by position. It costs a test for each
argument, one `pack_into` and one foreign call. Everything else, every mistake included, goes to the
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

# A frame is the arguments and then a gpulaunch. The struct's last fields, which point back at the
# arguments, never change, so one pack_into writes all the rest. Each call takes a frame from the
# list, which makes it safe on several threads.
_TEMPLATE = """
def call(*args, n=None, grid=None, block=None, shared=0, stream=None, **named):
    try:
        [{names}] = args
        if named or not ({checks}):
            raise ValueError
        order = None if stream is None else stream._order
        frame = take_frame()
        buffer, launch = frame
        if grid is None and block is None and type(n) is int:
            pack_n(buffer, 0, {values} {size}, {schedule}, n, shared)
        elif type(grid) is int and type(block) is int and grid and block:
            pack_shape(buffer, 0, {values} {size}, grid, block, shared)
        else:
            pack_any(buffer, 0, {values} shape_bytes(n, grid, block), shared)
    except Exception:
        pass
    else:
        code = run(kernel, launch, order)
        give_frame(frame)
        if code:
            raise error(code)
        return
    if not frames:
        give_frame(new_frame())
    general(args, named, n, grid, block, shared, stream)
"""

_INTEGERS = frozenset({int, bool, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}


def _check(index: int, parameter: Parameter) -> str:
    name, dtype = f"a{index}", parameter.dtype
    if parameter.pointer:
        return f"{name}._ready is " + ("not None" if dtype is None else f"dtype{index}")
    if dtype is None or parameter._format is None:
        return "True"
    if dtype.kind == "b":
        return f"type({name}) is bool"
    usual, others = ("float", "reals") if dtype.kind == "f" else ("int", "integers")
    return f"(type({name}) is {usual} or type({name}) in {others})"


def _value(index: int, parameter: Parameter) -> str:
    if parameter.pointer:
        return f"a{index}._buffer"
    return f"a{index}" if parameter._format else f"packed{index}(a{index})"


def _arguments_format(signature: Signature, size: int) -> str:
    codes, end = "=", 0
    for parameter in signature.parameters:
        codes += f"{parameter._offset - end}x{parameter._format or f'{parameter._size}s'}"
        end = parameter._offset + parameter._size
    return f"{codes}{size - end}x"


def _new_frame(room: int, packed_size: int) -> tuple[bytearray, Any]:
    buffer = bytearray(room + ctypes.sizeof(_abi.gpulaunch))
    launch = _abi.gpulaunch.from_buffer(buffer, room)
    launch.packed, launch.packed_size = ctypes.addressof(launch) - room, packed_size
    return buffer, ctypes.byref(launch)


@functools.lru_cache(maxsize=1024, typed=True)
def _shape_bytes(n: Any, grid: Any, block: Any) -> bytes:
    return bytes(_abi.gpulaunch(**geometry(n, grid, block)._asdict()))


@functools.lru_cache(maxsize=256)
def _compiled(names: str, checks: str, values: str) -> types.CodeType:
    source = _TEMPLATE.format(
        names=names,
        checks=checks,
        values=values,
        size=ctypes.sizeof(_abi.gpulaunch),
        schedule=_abi.GA_LAUNCH_SCHEDULE,
    )
    return compile(source, "<kernel call>", "exec")


def quick_call(
    handle: KernelHandle, signature: Signature, general: Callable[..., object]
) -> Callable[..., None]:
    numbered = list(enumerate(signature.parameters))
    room = -(-signature._packed_size // 8) * 8
    arguments = _arguments_format(signature, room)
    frames: list[tuple[bytearray, Any]] = []
    scope: dict[str, Any] = {
        "integers": _INTEGERS,
        "reals": _REALS,
        "frames": frames,
        "take_frame": frames.pop,
        "give_frame": frames.append,
        "new_frame": functools.partial(_new_frame, room, signature._packed_size),
        "pack_n": struct.Struct(arguments + "Q4xi48xQ16xQ").pack_into,
        "pack_shape": struct.Struct(arguments + "Q8xQ16xQ40xQ").pack_into,
        "pack_any": struct.Struct(arguments + f"{_abi.gpulaunch.shared.offset}sQ").pack_into,
        "shape_bytes": _shape_bytes,
        # With no argtypes, ctypes passes a prepared byref() without converting it.
        "run": shared_library()["GpuKernel_launch"],
        "kernel": ctypes.byref(handle),
        "error": error,
        "general": general,
    }
    for index, parameter in numbered:
        scope[f"dtype{index}"], scope[f"packed{index}"] = parameter.dtype, parameter._packed
    code = _compiled(
        ", ".join(f"a{index}" for index, _ in numbered),
        " and ".join(_check(*item) for item in numbered) or "True",
        "".join(f"{_value(*item)}, " for item in numbered),
    )
    exec(code, scope)  # The source holds only numbered names, and no text of the user's.
    call: Callable[..., None] = scope.pop("call")
    # Python keeps its look-ups of globals in the code, so kernels that shared it would be slower.
    call.__code__ = call.__code__.replace()
    return call
