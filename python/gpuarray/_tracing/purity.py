"""The values that never change, and the library functions that depend on their arguments alone.

Both are lists of what is known to be so. Anything else is looked into, or else not trusted.
"""

import abc
import builtins
import collections
import enum
import functools
import itertools
import operator
import types
import typing
from typing import Any

import numpy as np

from .._arrays.creation import asarray

NUMBERS = frozenset({int, float, complex, *(np.dtype(code).type for code in "bBhHiIlLqQefdFD")})
_CONSTANTS = NUMBERS | {bool, np.bool_, str, bytes, range, type(None), type(...)}

_BUILTINS = """abs all any bin bool bytes callable chr complex dict divmod enumerate filter float
format frozenset hex int isinstance issubclass iter len list map max min next object ord pow print
range repr reversed round set slice sorted str sum super tuple type zip NotImplemented"""
_NUMPY = """arange array asarray ascontiguousarray broadcast_shapes dtype eye finfo full identity
iinfo isscalar issubdtype ndarray ndindex ones promote_types zeros"""
_WITH_EFFECTS = {"save", "savez", "savez_compressed", "savetxt"}


def _named(module: object, names: typing.Iterable[str]) -> list[object]:
    return [getattr(module, name) for name in names]


_PURE = {
    id(each): each
    for each in (
        *_named(builtins, _BUILTINS.split()),
        *_named(np, _NUMPY.split()),
        *_named(operator, set(operator.__all__) - {"attrgetter", "methodcaller"}),
        *_named(itertools, (name for name in vars(itertools) if not name.startswith("_"))),
        *(functools.partial, functools.reduce, typing.cast, tuple.__new__),
        *(collections.OrderedDict, collections.defaultdict, types.SimpleNamespace),
    )
}

PLAIN_BASES = frozenset(
    {object, tuple, list, dict, collections.OrderedDict, types.SimpleNamespace, abc.ABC}
    | {typing.Generic, typing.Protocol}
)
"""Classes that add no state to an instance but its items and attributes."""
PLAIN_METACLASSES = frozenset({type, abc.ABCMeta, enum.EnumMeta, type(typing.Protocol)})

# By name, since some are in the layers above.
_OWN_CLASSES = {"Array", "Context", "Stream", "Ufunc", "Kernel", "ElementwiseKernel"}
_OWN_CLASSES |= {"ReductionKernel", "local", "Program", "Communicator", "_Add"}


def is_constant(value: object) -> bool:
    kind = type(value)
    if kind is slice:
        bounds = typing.cast("slice", value)
        return all(map(is_constant, (bounds.start, bounds.stop, bounds.step)))
    return kind in _CONSTANTS or issubclass(kind, np.dtype)


def is_same(value: object, constant: object) -> bool:
    """Unlike `==`, it tells 0.0 from -0.0 and 1 from True, and takes a NaN for a NaN."""
    if type(value) is not type(constant):
        return False
    if isinstance(constant, (float, complex, np.inexact)):
        return np.asarray(value).tobytes() == np.asarray(constant).tobytes()
    return bool(value == constant)


def is_pure(value: Any) -> bool:
    """Whether it is enough to see that this is still the same object."""
    kind = type(value)
    if id(value) in _PURE or kind is np.ufunc:
        return id(value) in _PURE or getattr(np, value.__name__, None) is value
    if _is_annotation(value):
        return True
    if kind is type(np.sum):
        return value.__name__ not in _WITH_EFFECTS
    if kind is types.BuiltinFunctionType:
        return value.__module__ in ("math", "cmath")
    if kind is types.FunctionType:
        # `asarray` gives the package as its module, and `default_rng` may take a fresh seed.
        of_arrays = str(value.__module__).startswith("gpuarray._arrays.") or value is asarray
        return of_arrays and _is_own(value) and value.__name__ != "default_rng"
    if issubclass(kind, type):
        is_error = value.__module__ == "builtins" and issubclass(value, BaseException)
        is_number = issubclass(value, np.generic) and value is not np.datetime64
        return is_error or is_number or _is_own_class(value)
    return _is_own_class(kind)


def _is_annotation(value: Any) -> bool:
    """Those of an inner function are worked out each time that it is defined."""
    kind = type(value)
    origin = value if issubclass(kind, type) else kind
    is_alias = kind is types.GenericAlias or kind.__name__ == "_GenericAlias"
    # Calling an alias makes an instance of its class.
    if is_alias:
        return is_pure(value.__origin__)
    return kind is types.UnionType or origin.__module__ in ("typing", "collections.abc")


def _is_own(function: types.FunctionType) -> bool:
    """A user's wrapper takes the module of what it wraps, but keeps its own globals."""
    return str(function.__globals__.get("__name__")).startswith("gpuarray.")


def _is_own_class(kind: type) -> bool:
    return kind.__name__ in _OWN_CLASSES and kind.__module__.partition(".")[0] == "gpuarray"
