"""Hands device work to the tracer of `fuse`, in a thread that is tracing."""

import functools
from collections.abc import Callable
from threading import get_ident
from typing import Any, Protocol, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Interceptor(Protocol):
    def call(
        self, function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]
    ) -> Any: ...


tracers: dict[int, Interceptor] = {}
"""By thread. It is nearly always empty, which a quick path tests before it skips a `traceable`."""


def traceable(function: Function) -> Function:
    """Marks a function that queues work, makes an array or reads one.

    In a fused function it is fused if the tracer has a rule for it. If not, it runs in its place,
    on real arrays, and again at each later call.
    """

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        if tracers and (tracer := tracers.get(get_ident())):
            return tracer.call(function, args, options)
        return function(*args, **options)

    return cast("Function", call)
