"""A number among a fused function's arguments, while that is traced."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays.operands import ArrayBase
from .purity import NUMBERS, is_same
from .script import Script


def plain(value: Any) -> Any:
    """`value` with real numbers in it. The trace then holds for those numbers alone."""
    kind = type(value)
    if kind is TracedNumber:
        return value._pinned()
    if kind is slice:
        return slice(plain(value.start), plain(value.stop), plain(value.step))
    if kind is dict:
        return {key: plain(item) for key, item in value.items()}
    return kind(map(plain, value)) if kind in (tuple, list) else value


def _pinning(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*plain(args))


def _recorded(function: Callable[..., Any], form: str, *, swaps: bool = False) -> Any:
    def method(self: TracedNumber, *others: Any) -> Any:
        operands = (*others, self) if swaps else (self, *others)
        if any(issubclass(type(other), ArrayBase) for other in others):
            return NotImplemented
        script = self._script
        if not all(_is_number_of(script, each) for each in operands):
            return function(*plain(operands))
        values = [each._value if type(each) is TracedNumber else each for each in operands]
        names = [
            each._name if type(each) is TracedNumber else script.constant(each) for each in operands
        ]
        try:
            result = function(*values)
        except ArithmeticError:
            script.distrust("its arithmetic on numbers raised an exception")
            raise
        if type(result) not in NUMBERS:
            script.require(f"({form.format(*names)}) == {bool(result)}")
            return result
        name = script.read(form.format(*names))
        # A power's type depends on the values.
        if function is pow:
            script.require(f"type({name}) is {script.constant(type(result))}")
        return TracedNumber(result, name, script)

    return method


def _is_number_of(script: Script, value: Any) -> bool:
    if type(value) is TracedNumber:
        return value._script is script and not script.is_closed
    return type(value) in NUMBERS


def _both_ways(function: Callable[..., Any], symbol: str) -> tuple[Any, Any]:
    form = f"{{}} {symbol} {{}}"
    return _recorded(function, form), _recorded(function, form, swaps=True)


def _pinning_both_ways(function: Callable[..., Any]) -> tuple[Any, Any]:
    def forward(self: Any, other: Any) -> Any:
        return function(plain(self), plain(other))

    return forward, lambda self, other: forward(other, self)


class TracedNumber:
    """Arithmetic on it is repeated at each call, and a comparison must come out the same.

    Any other use ties the trace to its value. It is no subclass of float, as `math.sqrt` would then
    read it unseen.
    """

    __slots__ = ("_name", "_script", "_value")

    def __init__(self, value: Any, name: str, script: Script) -> None:
        self._value, self._name, self._script = value, name, script

    def _pinned(self) -> Any:
        script = self._script
        if not script.is_closed:
            same, value = map(script.constant, (is_same, self._value))
            script.require(f"{self._name} is {value} or {same}({self._name}, {value})")
        return self._value

    def _converted(self, convert: Callable[[Any], Any]) -> TracedNumber:
        """`convert` gives one type of number, and depends on nothing else."""
        script = self._script
        name = script.read(f"{script.constant(convert)}({self._name})")
        return TracedNumber(convert(self._value), name, script)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return type(self._value)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._value, name)
        if name not in ("dtype", "ndim", "shape", "size", "itemsize"):
            self._pinned()
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self._pinned(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        return self.__array_function__(getattr(ufunc, method), (), args, options)

    def __array_function__(self, function: Any, _types: Any, args: Any, options: Any) -> Any:
        if any(issubclass(type(each), ArrayBase) for each in args):
            return NotImplemented
        return function(*plain(args), **plain(options))

    def __reduce_ex__(self, _protocol: Any) -> Any:
        return type(self._value), (self._pinned(),)

    def __bool__(self) -> bool:
        return bool(self != 0)

    __add__, __radd__ = _both_ways(operator.add, "+")
    __sub__, __rsub__ = _both_ways(operator.sub, "-")
    __mul__, __rmul__ = _both_ways(operator.mul, "*")
    __truediv__, __rtruediv__ = _both_ways(operator.truediv, "/")
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv, "//")
    __mod__, __rmod__ = _both_ways(operator.mod, "%")
    __and__, __rand__ = _both_ways(operator.and_, "&")
    __or__, __ror__ = _both_ways(operator.or_, "|")
    __xor__, __rxor__ = _both_ways(operator.xor, "^")
    __lshift__, __rlshift__ = _both_ways(operator.lshift, "<<")
    __rshift__, __rrshift__ = _both_ways(operator.rshift, ">>")
    __pow__, __rpow__ = _both_ways(pow, "**")
    __divmod__, __rdivmod__ = _pinning_both_ways(divmod)
    __lt__, __gt__ = _both_ways(operator.lt, "<")
    __le__, __ge__ = _both_ways(operator.le, "<=")
    __eq__, __ne__ = _recorded(operator.eq, "{} == {}"), _recorded(operator.ne, "{} != {}")
    __neg__, __pos__ = _recorded(operator.neg, "-{}"), _recorded(operator.pos, "+{}")
    __abs__, __invert__ = _recorded(abs, "abs({})"), _recorded(operator.invert, "~{}")

    __int__, __float__, __complex__ = _pinning(int), _pinning(float), _pinning(complex)
    __index__, __hash__, __round__ = _pinning(operator.index), _pinning(hash), _pinning(round)
    __floor__, __ceil__ = _pinning(math.floor), _pinning(math.ceil)
    __trunc__, __format__ = _pinning(math.trunc), _pinning(format)
    __str__, __repr__ = _pinning(str), _pinning(repr)
