"""An array of a fused function, while that is traced."""

from __future__ import annotations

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


class TracedArray(Array):
    """It has all of Array's spellings, whose `traceable` methods lead to the tracer.

    Code that goes past those, for the handle, gets that of the real array, and the function is then
    traced at each call.
    """

    __slots__ = (
        "_has_regular_shape",
        "_is_read_only",
        "_name",
        "_place",
        "_rank",
        "_real",
        "_source",
        "_tracer",
        "_value",
        "_viewed",
    )

    def __init__(
        self, tracer: Tracer, dtype: np.dtype[Any], rank: int, context: Context, place: Place
    ) -> None:
        self._tracer, self._dtype, self._rank, self._context = tracer, dtype, rank, context
        self._is_scalar = self._is_read_only = False
        self._place = place
        # Whether the shapes and the integers that the call was given decide its shape.
        self._has_regular_shape = True
        # It is a `_value` of the open segment, or else `_real`, which the script calls `_name`.
        self._value = -1
        self._real: Array | None = None
        self._name = ""
        # For a view: the input that it leads back to, and the value and index that it came from.
        self._source = ""
        self._viewed: tuple[int, object] | None = None

    def _become(self, real: Array, name: str) -> TracedArray:
        self._real, self._is_scalar, self._viewed = real, real._is_scalar, None
        self._name = self._source = name
        return self

    def _current_tracer(self) -> Tracer:
        if tracers.get(get_ident()) is not self._tracer:
            raise RuntimeError(
                f"this array is a stand-in from the trace of {self._tracer.title}, made at "
                f"{self._place}, and has no values outside that call. Return it from the fused "
                "function, or assign it to an array that exists: `kept[...] = value`"
            )
        return self._tracer

    def __getattr__(self, name: str) -> Any:
        if name not in Array.__slots__:
            raise AttributeError(f"'Array' object has no attribute {name!r}")
        return getattr(self._current_tracer().exposed(self), name)

    @property
    def ndim(self) -> int:
        return self._rank

    @property
    def shape(self) -> tuple[int, ...]:
        return self._current_tracer().shape_of(self) if self._rank else ()

    strides = _layout_attribute("strides")
    contiguous = _layout_attribute("contiguous")
    writeable = _layout_attribute("writeable")

    @property
    def _label(self) -> str:
        return f"<traced Array of {self.dtype} with {self._rank} dimensions>"

    def __repr__(self) -> str:
        return self._label

    __str__ = __repr__

    def item(self) -> NoReturn:
        self._current_tracer().script.distrust("it tried to read an array's values")
        refuse_reading()

    def _require_writeable(self) -> None:
        """The library checks those that the call was given."""
        if self._is_read_only:
            hint = ": a[i] is a copy of one element, and a[i, ...] a view" * self._is_scalar
            raise ValueError(f"{self._label} is read-only{hint}")
