"""Checks the arguments of one launch, and packs them as the C library takes them."""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays.array import Array
from .._arrays.creation import asarray
from .._arrays.host_memory import await_copies
from .._capi import abi
from .._capi.handles import BufferHandle
from .._capi.library import error, lib, native_memory, unchecked
from .._interop import foreign as _foreign
from .._interop.producers import Producer
from .._runtime.context import Context
from .._runtime.dtypes import WIDEST_ALIGNMENT
from .parameters import NULL_BUFFER, Parameter, described
from .shifted import Shifted
from .signature import Signature

if TYPE_CHECKING:
    from numpy.typing import NDArray

_READ_ONLY = "got a read-only array; make the parameter const, or pass a copy"


def checked_buffer(parameter: Parameter, array: Array, context: Context) -> int | None:
    """The buffer that starts at the array's first element, or None if there can be none.

    A view takes the array's own struct, whose layout the library checks.
    """
    parameter._check_elements(array.dtype)
    if parameter._is_padded_on(context.device):
        parameter._check_padding(array.dtype, array.shape)
    if array.context is not context:
        problem = f"got an array of another context: {array.context!r}, not {context!r}"
    elif parameter.rank is not None:
        return ctypes.addressof(array._handle)
    elif not array.contiguous:
        problem = (
            f"got an array that is not contiguous in C order (shape {array.shape}, strides "
            f"{array.strides}); pass its .copy(), or make the parameter a ga::view"
        )
    elif parameter.writeable and not array.writeable:
        problem = _READ_ONLY
    else:
        return _first_element(array, parameter._alignment)
    raise ValueError(parameter._refusal(problem))


def _first_element(array: Array, alignment: int) -> int | None:
    offset = array._layout.offset
    address = offset + (0 if array._owner is None else array._owner.address)
    if not array.size:
        return array._buffer
    if address % alignment:
        return None
    if offset and array._window is None:
        window = BufferHandle()
        code = unchecked.gpudata_view(
            ctypes.byref(window), array._handle.data, offset, array.nbytes
        )
        if code == abi.GA_UNALIGNED_ERROR:
            return None
        if code:
            raise error(code)
        with array.context.device._lock:
            if array._window is None:
                array._buffer, array._window = window.value or 0, window
                if array.writeable and not address % WIDEST_ALIGNMENT:
                    array._ready = array.dtype
    return array._buffer


def _copy_back(host: NDArray[Any], array: Array) -> None:
    await_copies(host, writes=True)
    if host.flags.c_contiguous and host.dtype == array.dtype:
        array._await_host_copy()
        lib.GpuArray_read(host.ctypes.data, host.nbytes, array._pointer)
    else:
        host[...] = array.numpy()


def _memory(array: Array) -> int:
    return native_memory(array._handle.data)


def _overlap(one: Array | NDArray[Any], other: Array | NDArray[Any]) -> bool:
    """Device arrays count with their gaps."""
    if isinstance(one, Array) and isinstance(other, Array):
        starts, ends = zip(*(a._layout.span(a.itemsize) for a in (one, other)), strict=True)
        return bool(_memory(one) == _memory(other) and max(starts) < min(ends))
    on_host = isinstance(one, np.ndarray) and isinstance(other, np.ndarray)
    return on_host and np.shares_memory(one, other)


class _Use(NamedTuple):
    """A device array, or one of the host's that is written, and the copy that stands in for it."""

    parameter: Parameter
    array: Array | NDArray[Any]
    copy: Array | Shifted | None


class Arguments:
    """The arguments of one launch: make it, launch with `packed`, then call `finish`.

    `direct` says that the kernel gets the caller's own Arrays, so that `packed` can be used again.
    `producer` is the first other library whose memory it gets, if that tells its stream.
    """

    def __init__(self, signature: Signature, values: Sequence[Any], context: Context) -> None:
        self.packed = ctypes.create_string_buffer(signature._packed_size)
        self.values = values
        self._context = context
        self.producer: Producer | None = None
        self._stand_ins: dict[object, Array] = {}
        self._shifted: dict[tuple[int, int], Shifted] = {}
        self._afterwards: dict[object, Callable[[], None]] = {}
        self._uses: list[_Use] = []
        packed = memoryview(self.packed).cast("B")
        for parameter, value in zip(signature.parameters, values, strict=True):
            if parameter._takes_buffer(value):
                raw = self._buffer(parameter, value).to_bytes(parameter._size, sys.byteorder)
            else:
                raw = parameter._packed(value)
            packed[parameter._offset : parameter._offset + parameter._size] = raw

    @property
    def direct(self) -> bool:
        return not (self._stand_ins or self._shifted or self.producer)

    def finish(self) -> None:
        """Copies results back to where they belong."""
        for step in reversed(self._afterwards.values()):
            step()

    def _stand_in(self, key: object, make: Callable[[], Array]) -> Array:
        """An array that is passed twice gets one stand-in, so that the kernel sees the aliasing."""
        if key not in self._stand_ins:
            self._stand_ins[key] = make()
        return self._stand_ins[key]

    def _add_use(self, new: _Use) -> None:
        """What is written through a copy, or around one, is not seen through another argument."""
        for old in self._uses:
            writers = [use for use in (old, new) if use.parameter.writeable]
            if old.copy is new.copy or not writers:
                continue
            if _overlap(old.array, new.array):
                raise ValueError(
                    new.parameter._refusal(
                        f"got an array that overlaps the one for `{old.parameter}`; at least one "
                        "goes through a copy, so writes would be lost or unseen. Pass the same "
                        "array for both, or arrays that do not overlap"
                    )
                )
            memories = [_memory(use.array) for use in writers if isinstance(use.array, Array)]
            for use in writers:
                if isinstance(use.copy, Shifted) and len(memories) > len(set(memories)):
                    use.copy.expect_other_writers()
        self._uses.append(new)

    def _buffer(self, parameter: Parameter, value: Any) -> int:
        if value is None and parameter.rank is None:
            return NULL_BUFFER
        array = value if isinstance(value, Array) else self._on_device(parameter, value)
        buffer = checked_buffer(parameter, array, self._context)
        self.producer = self.producer or (array._owner.producer if array._owner else None)
        if buffer is None:
            return self._realigned(parameter, array)
        self._add_use(_Use(parameter, array, None))
        return buffer

    def _on_device(self, parameter: Parameter, value: Any) -> Array:
        if isinstance(value, np.ndarray):
            return self._uploaded(parameter, value)
        hosted = _foreign.on_host(value)
        if not hosted and not _foreign.on_device(value):
            raise TypeError(parameter._refusal(f"which takes an array, got {described(value)}"))
        # What a kernel writes to its producer's copy would be lost.
        copy = False if parameter.writeable else None
        try:
            if not hosted:
                borrow = functools.partial(_foreign.borrow, value, self._context, copy)
                return self._stand_in((id(value), copy), borrow)
            host = _foreign.host_array(value, copy)
        except (BufferError, ValueError) as problem:
            raise ValueError(parameter._refusal(f"but: {problem}")) from problem
        return self._uploaded(parameter, host)

    def _uploaded(self, parameter: Parameter, host: NDArray[Any]) -> Array:
        parameter._check_elements(host.dtype.newbyteorder("="))
        key = host.ctypes.data, host.shape, host.strides, host.dtype
        if parameter.writeable and not host.flags.writeable:
            raise ValueError(parameter._refusal(_READ_ONLY))
        array = self._stand_in(key, lambda: asarray(host, context=self._context))
        if parameter.writeable:
            self._add_use(_Use(parameter, host, array))
            self._afterwards[key] = functools.partial(_copy_back, host, array)
        return array

    def _realigned(self, parameter: Parameter, view: Array) -> int:
        key = view._handle.data, view._layout.offset
        if key not in self._shifted:
            self._shifted[key] = Shifted(view)
        shifted = self._shifted[key]
        self._add_use(_Use(parameter, view, shifted))
        if parameter.writeable:
            self._afterwards[key] = shifted.write_back
        buffer = _first_element(shifted.view, parameter._alignment)
        if buffer is None:
            raise ValueError(parameter._refusal("got a view whose start is not aligned"))
        return buffer
