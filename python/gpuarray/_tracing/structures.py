"""Nests of tuples, lists and dicts, as a fused function takes and gives them."""

from __future__ import annotations

import collections
import dataclasses
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any


def is_container(value: object) -> bool:
    """Whether it is no more than its items, so that it can be made again from them."""
    kind = type(value)
    is_named_tuple = issubclass(kind, tuple) and hasattr(kind, "_make") and not kind.__dictoffset__
    return kind in (tuple, list, dict, collections.OrderedDict) or is_named_tuple


def is_record(value: object) -> bool:
    """An object that is no more than its attributes, and so can be made again from them."""
    if type(value) is types.SimpleNamespace:
        return True
    is_dataclass = dataclasses.is_dataclass(type(value))
    return is_dataclass and not isinstance(value, (tuple, list, dict))


def keys_of(nest: Any) -> tuple[Any, ...] | None:
    if isinstance(nest, dict):
        return tuple(nest)
    if is_container(nest):
        return None
    fields = (
        [field.name for field in dataclasses.fields(nest)] if dataclasses.is_dataclass(nest) else []
    )
    return tuple(
        key
        for key in dict.fromkeys([*fields, *getattr(nest, "__dict__", ())])
        if hasattr(nest, key)
    )


def items_of(nest: Any) -> list[Any]:
    if is_container(nest):
        return list(nest.values() if isinstance(nest, dict) else nest)
    return [getattr(nest, key) for key in keys_of(nest) or ()]


def made(kind: Any, keys: Sequence[Any] | None, items: Sequence[Any]) -> Any:
    """The nest of this type, whose `keys_of` and `items_of` are these."""
    if keys is None:
        return kind(items) if kind in (tuple, list) else kind._make(items)
    if issubclass(kind, dict):
        return kind(zip(keys, items, strict=True))
    record = kind.__new__(kind)
    for key, item in zip(keys, items, strict=True):
        object.__setattr__(record, key, item)
    return record


def refill(container: Any, keys: Sequence[Any] | None, items: Sequence[Any]) -> None:
    if keys is None:
        container[:] = items
    else:
        container.clear()
        container.update(zip(keys, items, strict=True))


def leaves(value: Any, is_opened: Callable[[Any], bool] = is_container) -> Iterator[Any]:
    waiting, seen = [value], set()
    while waiting:
        each = waiting.pop()
        if not is_opened(each):
            yield each
        elif id(each) not in seen:
            seen.add(id(each))
            waiting += reversed(items_of(each))
