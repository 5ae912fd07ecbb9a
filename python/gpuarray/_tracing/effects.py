"""What is known of the functions that run in their place. Any other may do anything."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

# By name, since some are in the layers above.
_WRITE_ONLY_OUT = {"apply", "reduce", "accumulate", "matmul", "Array.take"}
_WRITE_NOTHING = {"Array.__getitem__", "Array._broadcast", "empty_like", "Array._part"}
_WRITE_NOTHING |= {"Array._permuted", "Array.astype", "Array.reshape", "Array.view"}
_WRITE_NOTHING |= {"asarray", "empty", "zeros", "_joined", "_positions"}
_WRITE_NOTHING |= {"_sorted", "searchsorted"}
_WRITE_ARGUMENTS = {"Array.__setitem__", "ElementwiseKernel.__call__", "ReductionKernel.__call__"}
_REGULAR = _WRITE_ONLY_OUT | _WRITE_NOTHING | _WRITE_ARGUMENTS
_REGULAR -= {"Array.__getitem__"}


def only_reads(function: Callable[..., Any], args: tuple[Any, ...], options: Any) -> bool:
    name = function.__qualname__
    if name in _WRITE_ONLY_OUT:
        parameters = function.__code__.co_varnames
        given = dict(zip(parameters, args, strict=False)) | options
        return given.get("out") is None
    return name in _WRITE_NOTHING


def is_regular(function: Callable[..., Any]) -> bool:
    """Whether its results' ranks follow from ranks, and their shapes from shapes and integers."""
    return function.__qualname__ in _REGULAR


def may_copy_or_not(function: Callable[..., Any]) -> bool:
    """Whether it is the layout that decides if it gives back its own argument."""
    return function.__qualname__ == "Array.astype" or not is_regular(function)


def gives_nothing(function: Callable[..., Any]) -> bool:
    return function.__annotations__.get("return", "") in (None, "None")


def title_of(function: Callable[..., Any]) -> str:
    """As near as may be to what the user wrote."""
    names = {"_Launcher.call": "Kernel", "_joined": "concat", "_positions": "arange"}
    return names.get(function.__qualname__, function.__qualname__).removesuffix(".__call__")
