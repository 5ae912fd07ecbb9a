"""What arrays need of the layer above them, which knows other libraries' protocols."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._runtime.context import ContextLike
    from .._runtime.device import Device
    from .array import Array


class Importer(Protocol):
    def on_host(self, value: Any) -> bool: ...
    def on_device(self, value: Any) -> bool: ...
    def host_array(self, value: Any, copy: bool | None = None) -> NDArray[Any]: ...
    def borrow(self, value: Any, wanted: ContextLike, copy: bool | None = None) -> Array: ...


class Exporter(Protocol):
    def dlpack_device(self, device: Device) -> tuple[int, int]: ...
    def cuda_array_interface(self, array: Array) -> dict[str, Any]: ...
    def to_dlpack(
        self,
        array: Array,
        stream: int | None,
        max_version: tuple[int, int] | None,
        wanted_device: tuple[int, int] | None,
        copy: bool | None,
    ) -> Any: ...


# The package's __init__ sets both.
importer: Importer
exporter: Exporter
