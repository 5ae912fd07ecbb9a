"""List, inspect, choose and reset devices."""

from __future__ import annotations

import ctypes
import functools
import gc
import itertools
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from .._capi import abi, dlpack_abi
from .._capi.errors import DeviceError, UnsupportedError
from .._capi.library import constants, lib, output, text
from .._capi.values import c_string, c_strings, choice, natural

if TYPE_CHECKING:
    from .context import Context

_WAITS = constants("GA_DEVICE_FLAG_WAIT_")
_NAMED_VALUES = {"kind": constants("GA_KIND_"), "compute_mode": constants("GA_COMPUTE_MODE_")}


class DeviceFlags(NamedTuple):
    """How the host waits ("auto", "spin", "yield" or "blocking"), and two switches."""

    wait: str = "auto"
    map_host: bool = False
    keep_local_memory: bool = False


@functools.cache
def _property_names() -> tuple[str, ...]:
    names = (output(ctypes.c_char_p, lib.gpudevice_property_name, i) for i in itertools.count())
    return tuple(text(name.value) for name in itertools.takewhile(bool, names))


class _Properties(Mapping[str, Any]):
    def __init__(self, handle: int) -> None:
        self._handle = handle

    def __getitem__(self, name: str) -> Any:
        if name not in _property_names():
            raise KeyError(name)
        number, words = ctypes.c_int64(), ctypes.c_char_p()
        try:
            lib.gpudevice_property_by_name(
                self._handle, name.encode(), ctypes.byref(number), ctypes.byref(words)
            )
        except UnsupportedError:
            raise KeyError(name) from None
        return number.value if words.value is None else text(words.value)

    def __iter__(self) -> Iterator[str]:
        return (name for name in _property_names() if name in self)

    def __contains__(self, name: object) -> bool:
        try:
            return super().__contains__(name)
        except (DeviceError, MemoryError):
            return True  # The backend has the property, and cannot read it just now.

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


class Device:
    """A device, from `devices()` or `find_device()`. There is one object for each.

    `properties` maps names such as "warp_size" to values, and leaves out those that the backend
    has no notion of.
    """

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self.properties: Mapping[str, Any] = _Properties(handle)
        self.id: str = self.properties["id"]
        self.name: str = self.properties["name"]
        self.kind: str = self.properties["kind"]
        self.backend = self.id.rstrip("0123456789:")
        self._dlpack_type: int | None = self.properties.get("dlpack_type")
        # Its handles are those that the CUDA array interface and `__cuda_stream__` pass.
        self._has_cuda_handles = self._dlpack_type == dlpack_abi.kDLCUDA
        self._is_the_host = self._dlpack_type == dlpack_abi.kDLCPU
        self._has_addresses = bool(self.properties.get("native_addresses"))
        self._pads_triples = bool(self.properties.get("padded_triples"))
        self._lock = threading.RLock()
        self._default_context: Context | None = None
        self._contexts: weakref.WeakSet[Context] = weakref.WeakSet()
        self._lent: weakref.WeakSet[object] = weakref.WeakSet()

    def __repr__(self) -> str:
        return f"<Device {self.id}: {self.name}>"

    @property
    def flags(self) -> DeviceFlags:
        """The flags in force. Setting them reaches every user of CUDA's primary context."""
        bits = output(ctypes.c_int, lib.gpudevice_flags, self._handle).value
        return DeviceFlags(
            next((name for name, bit in _WAITS.items() if bits & bit), "auto"),
            bool(bits & abi.GA_DEVICE_FLAG_MAP_HOST),
            bool(bits & abi.GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY),
        )

    @flags.setter
    def flags(self, flags: DeviceFlags) -> None:
        bits = choice(flags.wait, _WAITS, "wait")
        bits |= abi.GA_DEVICE_FLAG_MAP_HOST if flags.map_host else 0
        bits |= abi.GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY if flags.keep_local_memory else 0
        lib.gpudevice_set_flags(self._handle, bits)

    def can_access_peer(self, peer: Device | str) -> bool:
        """Whether this device can reach the memory of `peer` directly."""
        other = find_device(peer)._handle
        return bool(output(ctypes.c_int, lib.gpudevice_can_access_peer, self._handle, other))

    def synchronize(self) -> None:
        """Waits for the work of all contexts on the device."""
        with self._lock:
            contexts = list(self._contexts)
        for context in contexts:
            context.synchronize()
        lib.gpudevice_sync(self._handle)

    def reset(self) -> None:
        """Frees all that the library holds here. Using older objects then raises DeviceError.

        It is refused while NumPy or another library has a view of memory that it would free.
        """
        gc.collect()
        with self._lock:
            if self._lent:
                raise DeviceError(
                    f"{self.id} cannot be reset: {len(self._lent)} arrays of NumPy still "
                    "point into its pinned memory"
                )
            lib.gpudevice_reset(self._handle)
            self._default_context = None
            self._contexts.clear()


_known: dict[int, Device] = {}


def _device(function: Any, *args: object) -> Device:
    handle = ctypes.c_void_p()
    function(ctypes.byref(handle), *args)
    address = handle.value or 0
    return _known.get(address) or _known.setdefault(address, Device(address))


def devices() -> list[Device]:
    """Every device of every backend, best first. `backends()` says why one is missing."""
    count = output(ctypes.c_uint, lib.gpudevice_count).value
    return [_device(lib.gpudevice_get, index) for index in range(count)]


def backends() -> dict[str, str | None]:
    """Each backend's name, with why it has no devices, or None if it has some."""
    found: dict[str, str | None] = {}
    name, problem = ctypes.c_char_p(), ctypes.c_char_p()
    while True:
        lib.gpudevice_backend(len(found), ctypes.byref(name), ctypes.byref(problem))
        if not name:
            return found
        found[text(name.value)] = text(problem.value) if problem else None


def find_device(name: Device | str | None = None) -> Device:
    """The device "cuda0" or "opencl0:0", the best of "cuda" or "opencl", or the thread's own."""
    if isinstance(name, Device):
        return name
    if name is None:
        return _device(lib.gpudevice_current)
    return _device(lib.gpudevice_find, c_string(name, "a device's name"))


def choose_device(**wishes: int | str) -> Device:
    """The best device that meets all the wishes, such as `kind="gpu", global_memory=8 << 30`.

    With none, `UnavailableError` says what each device lacks.
    """
    values = [
        choice(wish, _NAMED_VALUES[name], name)
        if name in _NAMED_VALUES and isinstance(wish, str)
        else natural(wish, name, 63)
        for name, wish in wishes.items()
    ]
    numbers = (ctypes.c_int64 * len(values))(*values)
    return _device(lib.gpudevice_choose, c_strings(wishes, "wishes"), numbers, len(values))


def set_device(device: Device | str | None) -> None:
    """Sets the device that this thread uses where no context is given. None is the default."""
    lib.gpudevice_set_current(None if device is None else find_device(device)._handle)


def set_device_order(order: Iterable[Device | str]) -> None:
    """Limits the process's default device to these, in this order. Empty lifts the limit."""
    handles = [find_device(device)._handle for device in order]
    lib.gpudevice_set_order((ctypes.c_void_p * len(handles))(*handles), len(handles))
