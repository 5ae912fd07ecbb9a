"""Makes, for one signature, the function that checks and launches with the least work.

It handles what a loop of launches passes: numbers, Arrays and the plain arrays of one other
library. It costs a test for each argument, one `pack` and one foreign call. Everything else, every
mistake included, goes to the general path, which alone words the errors.

Where the compiled module is there, it comes first, and hands on to this function in the same way.
"""

from __future__ import annotations

import ctypes
import functools
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays.array import Array
from .._capi import abi, extension
from .._capi.handles import KernelHandle
from .._capi.library import error, shared_library
from .._capi.packing import Place, packer, place_of, raw
from .._interop import dlpack
from .._interop.foreign_streams import ForeignStream, lasting
from .._interop.producers import Producer, producer_of
from .._runtime.context import Context
from .._runtime.device import Device
from .._runtime.dtypes import SCALARS, device_dtype, typecode
from .._runtime.interception import tracers
from .._runtime.stream import Stream
from .geometry import geometry
from .parameters import NULL_BUFFER, Parameter
from .signature import Signature

# What is packed is a gpucall, a gpulaunch and the arguments. Each item costs time, so the fields
# that never change go in as one string.
_TEMPLATE = """
def call({parameters} *more, n=None, grid=None, block=None, shared=0, stream=None, **named):
    try:
        if named and not more:
            [{names}], named = arranged(given({names}), named, n), {{}}
        if more or tracers or not ({value_checks}):
            raise ValueError
        if {array_checks}:
            natives = 0
            head = plain_head if stream is None else head_on(stream._order_address, 0)
            {own_buffers}
        else:
            chosen, natives, [{buffers}] = read_arrays(stream, ({arrays}))
            head = head_on(chosen._order_address, natives)
        if type(grid) is int and type(block) is int and grid and block:
            packed = pack_shape(head, grid, block, shared, {values})
        elif grid is None and block is None and type(n) is int:
            packed = pack_n(head, {schedule}, n, shared, {values})
        else:
            packed = pack_any(head, shape_bytes(n, grid, block), shared, {values})
    except Exception:
        pass
    else:
        if not (code := submit(packed)):
            return
        # A graph records only buffers, and the general path makes those.
        if code != {invalid} or not natives:
            raise error(code)
    general(given({names} *more), named, n, grid, block, shared, stream)
"""

_LAUNCH_AT = ctypes.sizeof(abi.gpucall)
_SHAPE_AT = _LAUNCH_AT + abi.gpulaunch.nd.offset
_SHAPE = slice(abi.gpulaunch.nd.offset, abi.gpulaunch.shared.offset)
_ARGUMENTS_AT = _LAUNCH_AT + ctypes.sizeof(abi.gpulaunch)

_ABSENT = object()
_INTEGERS = frozenset({int, bool, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_REALS = _INTEGERS | {float, np.float16, np.float32, np.float64}


class Slot(NamedTuple):
    """What both quick paths know of a parameter.

    `typecode` is GA_BUFFER for a pointer, that of a number, or GA_OPAQUE for what `packer` gives.
    The others are for a pointer: arrays of `dtype` pass, or with None, all; so do Arrays of the
    `suited` types, which the general path adds to. A pointer that `is_view` takes any layout.
    """

    typecode: int
    offset: int
    size: int
    packer: Callable[[Any], bytes]
    dtype: np.dtype[Any] | None
    dlpack_code: int
    dlpack_bits: int
    alignment: int
    writeable: bool
    suited: set[np.dtype[Any]]
    is_view: bool
    element_typecode: int


class Plan(NamedTuple):
    """What the compiled path knows of a kernel."""

    submit: int
    kernel: int
    packed_size: int
    dlpack_device_type: int
    dlpack_device_id: int
    has_addresses: bool
    array_type: type
    addressof: Callable[[Any], int]
    integers: frozenset[object]
    reals: frozenset[object]
    follows_producers: bool
    producer_fields: tuple[str, ...]
    producers: dict[type, Producer | None]
    streams: dict[int, ForeignStream]
    tracers: object
    error: Callable[[int], Exception]
    next: Callable[..., None]
    slots: tuple[Slot, ...]


def _slot(parameter: Parameter, device: Device) -> Slot:
    dtype, code = parameter.dtype, abi.GA_BUFFER if parameter.pointer else abi.GA_OPAQUE
    if parameter._plain_number is not None:
        code = typecode(parameter._plain_number)
    if parameter.pointer and parameter._is_padded_on(device):
        # No array has this type, so the general path sees whether its rows are padded.
        dtype = np.dtype("O")
    if parameter.pointer and parameter._layout:
        number = parameter._layout.number
        is_whole = number is not None and parameter._layout.is_made_of(number)
        dtype = number if is_whole else device_dtype("uint8")
    return Slot(
        code,
        parameter._offset,
        parameter._size,
        parameter._packed,
        dtype,
        *dlpack.type_of(dtype),
        parameter._alignment,
        parameter.writeable,
        parameter._suited,
        parameter.rank is not None,
        abi.GA_OPAQUE if dtype is None or dtype.hasobject else typecode(dtype),
    )


def _array_check(index: int, slot: Slot) -> str:
    name = f"a{index}"
    kind = f"{name}._dtype" if slot.is_view else f"{name}._ready"
    ready = f"{kind} is not None"
    if slot.dtype is not None:
        ready = f"({kind} is dtype{index} or {kind} in suited{index})"
    return f"type({name}) is Array and {ready} and {name}._owner is None"


def _own_buffer(index: int, slot: Slot) -> str:
    form = "b{0} = addressof(a{0}._handle)" if slot.is_view else "b{0} = a{0}._buffer"
    return form.format(index)


def _value_check(index: int, slot: Slot) -> str:
    name = f"a{index}"
    if slot.typecode == abi.GA_OPAQUE:
        return f"{name} is not absent"
    if slot.typecode == abi.GA_BOOL:
        return f"type({name}) is bool"
    is_real = slot.typecode in (abi.GA_HALF, abi.GA_FLOAT, abi.GA_DOUBLE)
    usual, others = ("float", "reals") if is_real else ("int", "integers")
    return f"(type({name}) is {usual} or type({name}) in {others})"


def _value(index: int, slot: Slot) -> str:
    forms = {abi.GA_BUFFER: f"b{index}", abi.GA_OPAQUE: f"packer{index}(a{index})"}
    return forms.get(slot.typecode, f"a{index}")


def _packer(slots: Sequence[Slot], packed_size: int, *shape: Place) -> Callable[..., bytes]:
    """Takes the head, a value for each of the `shape`'s places, `shared`, and the arguments."""
    places = [(0, raw(_SHAPE_AT)), *shape, _launch_place("shared")]
    for slot in slots:
        others = {abi.GA_BUFFER: np.dtype(np.uintp), abi.GA_OPAQUE: raw(slot.size)}
        places.append((_ARGUMENTS_AT + slot.offset, (SCALARS | others)[slot.typecode]))
    return packer(places, _ARGUMENTS_AT + packed_size)


@functools.cache
def _launch_place(field: str) -> Place:
    return place_of(abi.gpulaunch, field, _LAUNCH_AT)


def _read_arrays(
    context: Context,
    follows_producers: bool,
    pointers: Sequence[tuple[int, Slot]],
    stream: Stream | None,
    arrays: Sequence[Any],
) -> tuple[Stream | ForeignStream, int, list[int]]:
    """The stream, gpucall's `natives` and the pointers, where some memory is another library's."""
    natives, handles, chosen = 0, [], None
    for (index, slot), array in zip(pointers, arrays, strict=True):
        if type(array) is Array:
            kind = array._dtype if slot.is_view else array._ready
            is_ready = kind is not None and (
                slot.dtype is None or kind is slot.dtype or kind in slot.suited
            )
            own = ctypes.addressof(array._handle) if slot.is_view else array._buffer
            handle = own if is_ready else 0
            producer = array._owner and array._owner.producer
        elif slot.is_view:
            raise ValueError
        elif array is None:
            handle, producer = NULL_BUFFER, None
        else:
            producer = producer_of(type(array), context)
            handle = producer.address(array, slot.dtype, slot.writeable) if producer else 0
            handle = 0 if handle % slot.alignment or index >= 64 else handle
            natives |= 1 << index
        if not handle or (producer and chosen and producer is not chosen):
            raise ValueError
        handles.append(handle)
        chosen = chosen or producer
    if stream is None and follows_producers and chosen:
        native = chosen.stream()
        if found := context._lasting_streams.get(native) or lasting(context, native):
            return found, natives, handles
    elif not natives:
        return stream or _NO_STREAM, natives, handles
    raise ValueError


_NO_STREAM = ForeignStream(ctypes.c_void_p())


def _head(kernel: KernelHandle, packed_size: int, order: int, natives: int) -> bytes:
    """The gpucall, and the gpulaunch up to its shape."""
    call = abi.gpucall(
        kernel=ctypes.POINTER(abi.GpuKernel)(kernel),
        order=ctypes.cast(order, ctypes.POINTER(abi.gpuorder)),
        rest_size=ctypes.sizeof(abi.gpulaunch) + packed_size,
        natives=natives,
    )
    return bytes(call) + bytes(abi.gpulaunch())[: _SHAPE.start]


def _given(*args: object) -> list[object]:
    return [value for value in args if value is not _ABSENT]


@functools.lru_cache(maxsize=1024, typed=True)
def _shape_bytes(n: Any, grid: Any, block: Any) -> bytes:
    return bytes(abi.gpulaunch(**geometry(n, grid, block)._asdict()))[_SHAPE]


def _source(slots: Sequence[Slot]) -> str:
    numbered = list(enumerate(slots))
    pointers = [item for item in numbered if item[1].typecode == abi.GA_BUFFER]
    others = [item for item in numbered if item[1].typecode != abi.GA_BUFFER]
    return _TEMPLATE.format(
        parameters="".join(f"a{index}=absent, " for index, _ in numbered) + "/," * bool(slots),
        names="".join(f"a{index}, " for index, _ in numbered),
        value_checks=" and ".join(_value_check(*item) for item in others) or "True",
        array_checks=" and ".join(_array_check(*item) for item in pointers) or "True",
        own_buffers="; ".join(_own_buffer(*item) for item in pointers),
        buffers="".join(f"b{index}, " for index, _ in pointers),
        arrays="".join(f"a{index}, " for index, _ in pointers),
        values="".join(f"{_value(*item)}, " for item in numbered),
        schedule=abi.GA_LAUNCH_SCHEDULE,
        invalid=abi.GA_INVALID_ERROR,
    )


@functools.lru_cache(maxsize=256)
def _code(source: str) -> types.CodeType:
    return compile(source, "<kernel call>", "exec")


def quick_call(
    handle: KernelHandle,
    signature: Signature,
    context: Context,
    follows_producers: bool,
    general: Callable[..., object],
) -> Callable[..., None]:
    """With `follows_producers`, a launch that names no stream takes that of its arrays' library."""
    slots = tuple(_slot(parameter, context.device) for parameter in signature.parameters)
    pointers = [(index, slot) for index, slot in enumerate(slots) if slot.typecode == abi.GA_BUFFER]
    size = signature._packed_size
    head_on = functools.lru_cache(64)(functools.partial(_head, handle, size))
    # With no argtypes, ctypes passes bytes without converting it.
    submit = shared_library()["GpuKernel_submit"]

    scope: dict[str, Any] = {
        "Array": Array,
        "addressof": ctypes.addressof,
        "integers": _INTEGERS,
        "reals": _REALS,
        "arranged": signature._arranged,
        "read_arrays": functools.partial(_read_arrays, context, follows_producers, pointers),
        "plain_head": head_on(0, 0),
        "head_on": head_on,
        "pack_n": _packer(slots, size, _launch_place("flags"), _launch_place("n")),
        "pack_shape": _packer(slots, size, _launch_place("grid"), _launch_place("block")),
        "pack_any": _packer(slots, size, (_SHAPE_AT, raw(_SHAPE.stop - _SHAPE.start))),
        "shape_bytes": _shape_bytes,
        "submit": submit,
        "tracers": tracers,
        "absent": _ABSENT,
        "given": _given,
        "error": error,
        "general": general,
    }
    for index, slot in enumerate(slots):
        scope[f"dtype{index}"], scope[f"packer{index}"] = slot.dtype, slot.packer
        scope[f"suited{index}"] = slot.suited
    exec(_code(_source(slots)), scope)  # It holds only numbered names, and no text of the user's.
    call: Callable[..., None] = scope.pop("call")
    # Python keeps its look-ups of globals in the code, so kernels that shared it would be slower.
    call.__code__ = call.__code__.replace()
    if (module := extension.compiled_module()) is None:
        return call
    plan = Plan(
        ctypes.cast(submit, ctypes.c_void_p).value or 0,
        ctypes.addressof(handle),
        size,
        *(dlpack.device_of(context.device) if dlpack.has_device(context.device) else (0, 0)),
        context.device._has_addresses,
        Array,
        ctypes.addressof,
        _INTEGERS,
        _REALS,
        follows_producers,
        Producer._fields,
        context._producers,
        context._lasting_streams,
        tracers,
        error,
        call,
        slots,
    )
    compiled: Callable[..., None] = module.make(plan)
    return compiled
