"""What the compiler tells of a kernel: its parameters, its attributes and its occupancy."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .._capi import abi
from .._capi.errors import UnsupportedError
from .._capi.library import constants, lib, names_of, output, text
from .._capi.values import natural
from .parameters import Parameter

_ATTRIBUTES = {
    name: code
    for name, code in constants("GA_KERNEL_").items()
    if not name.startswith(("prop_", "error"))
}
_LIMITS = names_of("GA_LIMITED_BY_")


class Occupancy(NamedTuple):
    """How full a kernel keeps one multiprocessor, and what keeps it from holding more blocks."""

    blocks: int
    modelled_blocks: int
    fraction: float
    limited_by: str


class Signature:
    """A kernel's description, which needs no device. `str()` gives its declaration.

    `last_local` is a last `__local` parameter, or None. It is not among the `parameters`, since a
    launch may leave it to `shared`. `problem` is why the kernel cannot be run, or None.
    """

    def __init__(self, handle: object, index: int | None = None) -> None:
        """Describes a kernel, or kernel `index` of a program."""
        self._prefix = "GpuKernel_" if index is None else "gpuprogram_kernel_"
        self._subject = (handle,) if index is None else (handle, index)
        info = self._ask(abi.gpukernel_info, "info")
        self.name = text(info.name)
        self.parameters = tuple(
            Parameter(self.name, position, self._ask(abi.gpuparam, "param", position))
            for position in range(info.param_count)
        )
        for parameter in self.parameters:
            parameter._is_translated = bool(info.is_translated)
        self.problem = text(info.problem) if info.problem else None
        self.last_local: Parameter | None = None
        if info.has_last_local:
            last = self._ask(abi.gpuparam, "param", info.param_count)
            self.last_local = Parameter(self.name, info.param_count, last)
        required = tuple(info.required_block)
        self.required_block: tuple[int, ...] | None = required if any(required) else None
        self._packed_size: int = info.packed_size

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})"

    def __repr__(self) -> str:
        return f"<Signature {self}>"

    def _ask(self, kind: Callable[[], Any], question: str, *args: int) -> Any:
        return output(kind, getattr(lib, self._prefix + question), *self._subject, *args)

    @property
    def attributes(self) -> dict[str, int]:
        """Such as "registers" and "shared_bytes", without those that the backend does not tell."""
        found = {}
        for name, code in _ATTRIBUTES.items():
            try:
                found[name] = self._ask(ctypes.c_size_t, "attribute", code).value
            except UnsupportedError:
                continue
        return found

    def occupancy(self, block: int, shared: int = 0) -> Occupancy:
        """The occupancy with `block` threads and `shared` bytes of dynamic shared memory."""
        sizes = natural(block, "block"), natural(shared, "shared")
        found = self._ask(abi.gpuoccupancy, "occupancy", *sizes)
        limit = _LIMITS[found.limited_by].replace("_", " ")
        return Occupancy(found.blocks, found.modelled_blocks, found.fraction, limit)

    def _with_shared(
        self, args: Sequence[Any], named: Mapping[str, Any], shared: Any
    ) -> tuple[tuple[Any, ...], dict[str, Any], Any]:
        """The same launch, with the argument for a last `__local` parameter given as `shared`."""
        last, args, named = self.last_local, tuple(args), dict(named)
        if last is not None and len(args) == len(self.parameters) + 1:
            args, value = args[:-1], args[-1]
        elif last is not None and last.name in named:
            value = named.pop(last.name)
        else:
            return args, named, shared
        last._packed(value)
        if shared:
            raise TypeError(last._refusal("and has a size both as an argument and as `shared`"))
        return args, named, value.nbytes

    def _arranged(self, args: Sequence[Any], named: Mapping[str, Any], n: Any = None) -> list[Any]:
        """One argument for each parameter. `n` also serves a parameter of that name."""
        names = [parameter.name for parameter in self.parameters]
        for name in named:
            if name not in names:
                raise TypeError(f"{self} has no parameter {name!r}")
            if names.index(name) < len(args):
                raise TypeError(f"{self} got {name!r} both by position and by name")
        rest = names[len(args) :]
        if n is not None and "n" in rest:
            named = {**named, "n": n}
        if len(args) + len(named) != len(names):
            missing = ", ".join(name for name in rest if name and name not in named)
            raise TypeError(
                f"{self} takes {len(names)} arguments, got {len(args) + len(named)}"
                + (f" (missing: {missing})" if missing else "")
            )
        return [*args, *(named[name] for name in rest)]
