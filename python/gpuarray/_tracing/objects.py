"""The kinds of Python object that the checks tell apart, and how each is looked into."""

from __future__ import annotations

import collections
import enum
import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

from .._arrays.array import Array
from .._interop.foreign import on_device
from .purity import is_constant
from .structures import is_container

_FIELD_OF_TUPLE = type(vars(collections.namedtuple("Pair", "first"))["first"])
ABSENT = object()
_HEAP_TYPE = 1 << 9


class Transparent:
    """A callable that, in a trace, only calls what it wraps."""

    __wrapped__: Callable[..., Any]


class TransparentMethod(functools.partial[Any]):
    """One that is bound to an object. Python's own methods would give `explain` no `self`."""

    def explain(self, /, *args: Any, **options: Any) -> str:
        return str(self.func.explain(*self.args, *args, **options))  # type: ignore[attr-defined]


PARTS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    functools.partial: ("func", "args", "keywords"),
    TransparentMethod: ("func", "args"),
    functools.cached_property: ("func",),
    property: ("fget", "fset"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}
"""The callables and descriptors that are no more than these attributes."""


def is_foreign(value: object) -> bool:
    if issubclass(type(value), (Array, type)) or is_container(value) or is_constant(value):
        return False
    # A `__getattr__` of the user's may answer to any name.
    protocols = "__dlpack_device__", "__cuda_array_interface__"
    return any(inspect.getattr_static(value, name, None) for name in protocols) and on_device(value)


def is_written_in_python(kind: type) -> bool:
    compiled = (types.WrapperDescriptorType, types.MethodDescriptorType, types.BuiltinFunctionType)
    # Dataclasses and enums borrow such methods from their bases.
    owners = (
        getattr(item, "__objclass__", None) or getattr(item, "__self__", None)
        for item in vars(kind).values()
        if type(item) in compiled
    )
    return bool(kind.__flags__ & _HEAP_TYPE) and not any(owner is kind for owner in owners)


def is_generated_for_fields(code: types.CodeType) -> bool:
    """A dataclass's comparisons and refusals look at types, but make no instances."""
    is_generated = getattr(code, "co_qualname", "").startswith("__create_fn__.")
    return is_generated and code.co_name != "__init__"


def is_special(name: str, value: object) -> bool:
    """A method that Python calls with no mention of its name."""
    is_method = callable(value) or type(value) in PARTS
    return name.startswith("__") and name.endswith("__") and is_method


def is_field(value: object) -> bool:
    """A class's way to reach what is checked in each instance, or in each member of an enum."""
    kind = type(value)
    return kind in (types.MemberDescriptorType, _FIELD_OF_TUPLE) or kind is getattr(
        enum, "property", None
    )


def cell_content(cell: types.CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return ABSENT


def slot_value(descriptor: Any, owner: object) -> object:
    try:
        return descriptor.__get__(owner)
    except AttributeError:
        return ABSENT
