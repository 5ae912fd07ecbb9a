"""Runs NumPy's other functions on the device, or refuses them. Else they would copy to the host."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from . import array as _array
from .ufuncs import where


def _method(name: str) -> Callable[..., Any]:
    def call(a: Any, *args: Any, **options: Any) -> Any:
        if not isinstance(a, _array.Array):
            raise TypeError(f"{name} needs its first argument on the device; see asarray")
        return getattr(a, name)(*args, **options)

    return call


_METHODS = "all any argmax argmin cumsum max mean min prod sum take"
_OFFERED: dict[object, Callable[..., Any]] = {
    **{getattr(np, name): _method(name) for name in _METHODS.split()},
    np.amax: _method("max"),
    np.amin: _method("min"),
    np.copy: lambda a, order="K": a.copy(order),
    np.imag: lambda val: val.imag,
    np.ndim: lambda a: a.ndim,
    np.real: lambda val: val.real,
    np.reshape: lambda a, shape, order="C": a.reshape(shape, order=order),
    np.shape: lambda a: a.shape,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.transpose: lambda a, axes=None: a.T if axes is None else a.transpose(axes),
    np.where: where,
}


def offered(function: Callable[..., Any]) -> Callable[..., Any]:
    if function not in _OFFERED:
        raise TypeError(f"{function.__name__} is not offered on the device; call .numpy() first")
    return _OFFERED[function]
