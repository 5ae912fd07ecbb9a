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

# A frame is a gpucall, the arguments and a gpulaunch. The pointers between them come first and last
# and never change, so one pack_into writes all the rest. Each call takes a frame from the list,
# which makes it safe on several threads.
_TEMPLATE = """
def call({parameters} *more, n=None, grid=None, block=None, shared=0, stream=None, **named):
    try:
        if more or named or not ({checks}):
            raise ValueError
        order = 0 if stream is None else stream._order_address
        frame = take_frame()
        buffer, pointer = frame
        if grid is None and block is None and type(n) is int:
            pack_n(buffer, {start}, order, {values} {size}, {schedule}, n, shared)
        elif type(grid) is int and type(block) is int and grid and block:
            pack_shape(buffer, {start}, order, {values} {size}, grid, block, shared)
        else:
            pack_any(buffer, {start}, order, {values} shape_bytes(n, grid, block), shared)
    except Exception:
        pass
    else:
        code = submit(pointer)
        give_frame(frame)
        if code:
            raise error(code)
        return
    if not frames:
        give_frame(new_frame())
    general(given({names} *more), named, n, grid, block, shared, stream)
"""

_ABSENT = object()
_INTEGERS = frozenset({int, bool, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}


def _check(index: int, parameter: Parameter) -> str:
    name, dtype = f"a{index}", parameter.dtype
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


def _arguments_format(signature: Signature, size: int) -> str:
    codes, end = "", 0
    for parameter in signature.parameters:
        codes += f"{parameter._offset - end}x{parameter._format or f'{parameter._size}s'}"
        end = parameter._offset + parameter._size
    return f"{codes}{size - end}x"


def _new_frame(kernel: KernelHandle, room: int, packed_size: int) -> tuple[bytearray, Any]:
    start = ctypes.sizeof(_abi.gpucall)
    buffer = bytearray(_abi.gpucall()) + bytes(room + ctypes.sizeof(_abi.gpulaunch))
    call, launch = (
        _abi.gpucall.from_buffer(buffer),
        _abi.gpulaunch.from_buffer(buffer, start + room),
    )
    call.kernel, call.launch = ctypes.addressof(kernel), ctypes.addressof(launch)
    launch.packed, launch.packed_size = ctypes.addressof(call) + start, packed_size
    return buffer, ctypes.byref(call)


def _given(*args: object) -> list[object]:
    return [value for value in args if value is not _ABSENT]


@functools.lru_cache(maxsize=1024, typed=True)
def _shape_bytes(n: Any, grid: Any, block: Any) -> bytes:
    return bytes(_abi.gpulaunch(**geometry(n, grid, block)._asdict()))


@functools.lru_cache(maxsize=256)
def _compiled(count: int, checks: str, values: str) -> types.CodeType:
    source = _TEMPLATE.format(
        parameters="".join(f"a{index}=absent, " for index in range(count)) + "/," * (count > 0),
        names="".join(f"a{index}, " for index in range(count)),
        start=_abi.gpucall.order.offset,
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
    arguments = "=Q" + _arguments_format(signature, room)
    frames: list[tuple[bytearray, Any]] = []
    scope: dict[str, Any] = {
        "integers": _INTEGERS,
        "reals": _REALS,
        "frames": frames,
        "take_frame": frames.pop,
        "give_frame": frames.append,
        "new_frame": functools.partial(_new_frame, handle, room, signature._packed_size),
        "pack_n": struct.Struct(arguments + "Q4xi48xQ16xQ").pack_into,
        "pack_shape": struct.Struct(arguments + "Q8xQ16xQ40xQ").pack_into,
        "pack_any": struct.Struct(arguments + f"{_abi.gpulaunch.shared.offset}sQ").pack_into,
        "shape_bytes": _shape_bytes,
        # With no argtypes, ctypes passes a prepared byref() without converting it.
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
        " and ".join(_check(*item) for item in numbered) or "True",
        "".join(f"{_value(*item)}, " for item in numbered),
    )
    exec(code, scope)  # The source holds only numbered names, and no text of the user's.
    call: Callable[..., None] = scope.pop("call")
    # Python keeps its look-ups of globals in the code, so kernels that shared it would be slower.
    call.__code__ = call.__code__.replace()
    return call
