"""An array of a fused function, while that is traced."""

from __future__ import annotations

import dataclasses
from threading import get_ident
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .._arrays.array import Array
from .._runtime.interception import tracers
from .places import Place, users_place

if TYPE_CHECKING:
    from .._runtime.context import Context
    from .tracer import Tracer


def refuse_reading() -> NoReturn:
    raise TypeError(
        f"{users_place()}: a fused function cannot read an array's values, or branch on them, as "
        "they are worked out after it returns. Choose with `where`, or return the array and read "
        "it outside"
    )


def _layout_attribute(name: str) -> Any:
    return property(lambda self: self._current_tracer().layout_attribute(self, name))


@dataclasses.dataclass(slots=True)
class Trace:
    """What the tracer knows of an array."""

    tracer: Tracer
    rank: int
    place: Place
    is_read_only: bool = False
    # Whether the shapes and the integers that the call was given decide its shape.
    has_regular_shape: bool = True
    # It is a `value` of the open segment, or else `real`, which the script calls `name`.
    value: int = -1
    real: Array | None = None
    name: str = ""
    # For a view: the input that it leads back to, and the value and index that it came from.
    source: str = ""
    viewed: tuple[int, object] | None = None


class TracedArray(Array):
    """It has all of Array's spellings, whose `traceable` methods lead to the tracer.

    Code that goes past those, for the handle, gets that of the real array, and the function is then
    traced at each call.
    """

    __slots__ = ()
    _trace: Trace

    def __init__(self, trace: Trace, dtype: np.dtype[Any], context: Context) -> None:
        self._trace, self._dtype, self._context, self._is_scalar = trace, dtype, context, False

    def _become(self, real: Array, name: str) -> TracedArray:
        trace, self._is_scalar = self._trace, real._is_scalar
        trace.real, trace.name, trace.source, trace.viewed = real, name, name, None
        return self

    def _settle(self) -> None:
        """Turns into an Array, for whatever holds it after the call."""
        if (real := self._trace.real) is not None:
            Array.__init__(self, real._handle, real.dtype, real.context, real._owner)
            self._is_scalar = real._is_scalar
            del self._trace
            self.__class__ = Array  # type: ignore[assignment]

    def _current_tracer(self) -> Tracer:
        tracer = self._trace.tracer
        if tracers.get(get_ident()) is not tracer:
            reason = "that call failed" if tracer.script.is_closed else "another thread runs that"
            raise RuntimeError(
                f"this array, made at {self._trace.place}, has no values: it is a stand-in from "
                f"the trace of {tracer.title}, and {reason}"
            )
        return tracer

    def __getattr__(self, name: str) -> Any:
        if name not in Array.__slots__:
            raise AttributeError(f"'Array' object has no attribute {name!r}")
        return getattr(self._current_tracer().exposed(self), name)

    @property
    def ndim(self) -> int:
        return self._trace.rank

    @property
    def shape(self) -> tuple[int, ...]:
        return self._current_tracer().shape_of(self) if self._trace.rank else ()

    strides = _layout_attribute("strides")
    contiguous = _layout_attribute("contiguous")
    writeable = _layout_attribute("writeable")

    @property
    def _label(self) -> str:
        return f"<traced Array of {self.dtype} with {self._trace.rank} dimensions>"

    def __repr__(self) -> str:
        return self._label

    __str__ = __repr__

    def item(self) -> NoReturn:
        self._current_tracer().script.distrust("it tried to read an array's values")
        refuse_reading()

    def _require_writeable(self) -> None:
        """The library checks those that the call was given."""
        if self._trace.is_read_only:
            hint = ": a[i] is a copy of one element, and a[i, ...] a view" * self._is_scalar
            raise ValueError(f"{self._label} is read-only{hint}")
