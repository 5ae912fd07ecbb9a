"""Runs NumPy's functions on the device, or refuses them. Else they would copy to the host."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from .operands import is_operand

if TYPE_CHECKING:
    import inspect

    from .array import Array

API_VERSIONS = "2021.12", "2022.12", "2023.12", "2024.12", "2025.12"

_OTHER_NAMES: dict[object, str] = {np.amax: "max", np.amin: "min", np.around: "round"}
_OTHER_MEANINGS = {np.trace}


def _refusal(called: str) -> TypeError:
    return TypeError(f"{called} is not offered on the device; call .numpy() first")


def _ours(function: Any) -> Any:
    """The package's function of the same name as one of NumPy's, or None."""
    package, name = sys.modules["gpuarray"], function.__name__
    if getattr(function, "__module__", None) == "numpy.fft":
        return getattr(getattr(package, "fft", None), name, None)
    if getattr(np, name, None) is not function or function in _OTHER_MEANINGS:
        return None
    return getattr(package, _OTHER_NAMES.get(function, name), None)


def _bound(function: Any, args: Any, options: dict[str, Any]) -> inspect.BoundArguments | None:
    import inspect  # It is slow to import.

    try:
        return inspect.signature(function).bind(*args, **options)
    except (TypeError, ValueError):
        return None


def _drop_defaults(call: inspect.BoundArguments) -> None:
    """An option that we lack does no harm at NumPy's default, as in `method="linear"`."""
    for name, value in list(call.arguments.items()):
        default = call.signature.parameters[name].default
        if value is default or (isinstance(value, str) and value == default):
            del call.arguments[name]


def _call(ours: Any, theirs: Any, name: str, args: Any, options: dict[str, Any]) -> Any:
    try:
        return ours(*args, **options)
    except TypeError:
        if _bound(ours, args, options):
            raise
    # NumPy's parameters have the same order as ours, and may have other names.
    placed = _bound(theirs, args, options)
    if placed is not None and not _bound(ours, placed.args, placed.kwargs):
        _drop_defaults(placed)
    if placed is None or not _bound(ours, placed.args, placed.kwargs):
        raise _refusal(f"{name} with {', '.join(options) or 'these arguments'}")
    return ours(*placed.args, **placed.kwargs)


def _method(name: str) -> Callable[..., Array]:
    def method(self: Array, *args: Any, **options: Any) -> Array:
        result: Array = getattr(self.__array_namespace__(), name)(self, *args, **options)
        return result

    method.__name__, method.__doc__ = name, f"`gpuarray.{name}` of the array."
    return method


class NumpyProtocols:
    """The part of Array through which NumPy, and code written for the array API, reach ours."""

    __slots__ = ()

    clip, conj, dot, repeat, round = map(_method, ("clip", "conj", "dot", "repeat", "round"))
    conjugate, searchsorted = map(_method, ("conjugate", "searchsorted"))
    squeeze, std, swapaxes, var = map(_method, ("squeeze", "std", "swapaxes", "var"))

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(
                f"the array API's versions are {', '.join(API_VERSIONS)}; got {api_version!r}"
            )
        return sys.modules["gpuarray"]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method == "__call__" and not all(map(is_operand, operands)):
            return NotImplemented
        name = ufunc.__name__ + ("" if method == "__call__" else f".{method}")
        ours = _ours(ufunc) if method == "__call__" else getattr(_ours(ufunc), method, None)
        if ours is None:
            raise _refusal(name)
        if len(options.get("out", ())) == 1:
            options["out"] = options["out"][0]
        return _call(ours, None, name, operands, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if (ours := _ours(function)) is None:
            raise _refusal(function.__name__)
        if any(isinstance(each, np.ndarray) and each.dtype.kind in "OSU" for each in args):
            raise _refusal(f"{function.__name__} with an array of objects or text")
        return _call(ours, function, function.__name__, args, options)
