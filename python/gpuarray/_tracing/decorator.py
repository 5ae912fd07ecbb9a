"""The decorator."""

from __future__ import annotations

import functools
from collections.abc import Callable
from threading import get_ident
from typing import Any, Generic, ParamSpec, TypeVar

from .._runtime.interception import tracers
from .objects import Transparent, TransparentMethod
from .recording import Recording, title_of
from .script import MISS, Replay
from .tracer import Explanation

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_MOST_REPLAYS = 64


class fuse(Transparent, Generic[Parameters, Result]):
    """A decorator: the function's array operations run as few kernels, with the eager result.

        @fuse
        def softmax(a):
            e = exp(a - a.max(1, keepdims=True))
            return e / e.sum(1, keepdims=True)

    The function is traced once for each set of types and ranks, and again where a shape that it
    reads, a global or the like has changed. It cannot read an array's values, or branch on them.
    """

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        if not callable(function):
            raise TypeError(f"fuse takes a function, got {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        # The newest comes first. It is replaced whole, so threads need no lock.
        self._replays: tuple[Replay, ...] = ()

    def __call__(self, /, *args: Parameters.args, **options: Parameters.kwargs) -> Result:
        result: Result
        if tracers and get_ident() in tracers:
            result = self.__wrapped__(*args, **options)
            return result
        for replay in self._replays:
            if (result := replay(args, options, True)) is not MISS:
                return result
        recording = Recording(self.__wrapped__, args, options)
        if recording.replay:
            self._replays = (recording.replay, *self._replays[: _MOST_REPLAYS - 1])
        result = recording.result
        return result

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else TransparentMethod(self, instance)

    def __repr__(self) -> str:
        return f"<fused {title_of(self.__wrapped__)}>"

    def __reduce__(self) -> str:
        return title_of(self.__wrapped__)

    def explain(self, /, *args: Parameters.args, **options: Parameters.kwargs) -> str:
        """What a call with these arguments launches, and the kernels' source.

        The device arrays end as they began.
        """
        if get_ident() in tracers:
            raise RuntimeError("explain cannot be called inside a fused function")
        explanation = Explanation()
        try:
            doubt = Recording(self.__wrapped__, args, options, explanation).script.doubt
        finally:
            explanation.restore()
        launches = explanation.launches
        lines = [f"{title_of(self.__wrapped__)}: {len(launches)} step{'s' * (len(launches) != 1)}"]
        lines += [f"{k}. {launch.summary}" for k, launch in enumerate(launches, 1)]
        lines += [f"It is traced at each call: {doubt}."] if doubt else []
        for k, launch in enumerate(launches, 1):
            lines += ["", f"// Step {k}", launch.source.strip()] if launch.source else []
        return "\n".join(lines)
