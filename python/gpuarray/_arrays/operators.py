"""Python's operators on arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._runtime.dtypes import kind_of
from .._runtime.interception import tracers
from .calls import apply_to_two
from .operands import WEAK, ArrayBase, is_operand, packed_number

if TYPE_CHECKING:
    from .array import Array

_Binary = Callable[[Any, Any], "Array"]


def _forward(name: str) -> _Binary:
    c_name = name.encode()

    def method(self: Array, other: Any) -> Any:
        if not tracers:
            if type(other) is type(self):
                return apply_to_two(self, c_name, other._handle)
            if type(other) in WEAK:
                return apply_to_two(self, c_name, packed_number(other))
        return self._apply(name, (self, other), None) if is_operand(other) else NotImplemented

    return method


def _reflected(name: str) -> _Binary:
    def method(self: Array, other: Any) -> Any:
        return self._apply(name, (other, self), None) if is_operand(other) else NotImplemented

    return method


def _target(array: Any) -> Any:
    """The output of an operator in place. A scalar is replaced, as other names may share it."""
    return None if array._is_scalar else array


def _all_three(name: str) -> tuple[_Binary, _Binary, _Binary]:
    def in_place(self: Array, other: Any) -> Any:
        return self._apply(name, (self, other), _target(self))

    return _forward(name), _reflected(name), in_place


def _equality(name: str, method_name: str) -> _Binary:
    """Python's answer where neither side has one would be a single bool, from their identities."""
    forward = _forward(name)

    def method(self: Array, other: Any) -> Any:
        if other is None or isinstance(other, (str, bytes)):
            return self.__array_namespace__().full_like(self, name == "not_equal", bool)
        result = forward(self, other)
        if result is NotImplemented:
            result = getattr(type(other), method_name)(other, self)
        if result is NotImplemented:
            raise TypeError(f"an array cannot be compared with {type(other).__name__}; see asarray")
        return result

    return method


def _unary(name: str) -> Callable[[Any], Array]:
    return lambda self: self._apply(name, (self,), None)


def _power(base: Any, exponent: Any, out: Any) -> Any:
    """NumPy's operator gives some powers to other functions, whose types and NaNs differ."""
    if exponent.__class__ is int and exponent == 2:
        return base._apply("square", (base,), out)
    if kind_of(base.dtype) in "fc" and exponent.__class__ is int and exponent == -1:
        return base._apply("reciprocal", (base,), out)
    if kind_of(base.dtype) in "fc" and exponent.__class__ is float and exponent == 0.5:
        return base._apply("sqrt", (base,), out)
    return base._apply("power", (base, exponent), out)


class Operators(ArrayBase):
    """The part of Array that is Python's operators."""

    __slots__ = ()

    __add__, __radd__, __iadd__ = _all_three("add")
    __sub__, __rsub__, __isub__ = _all_three("subtract")
    __mul__, __rmul__, __imul__ = _all_three("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _all_three("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _all_three("floor_divide")
    __mod__, __rmod__, __imod__ = _all_three("remainder")
    __and__, __rand__, __iand__ = _all_three("bitwise_and")
    __or__, __ror__, __ior__ = _all_three("bitwise_or")
    __xor__, __rxor__, __ixor__ = _all_three("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _all_three("left_shift")
    __rshift__, __rrshift__, __irshift__ = _all_three("right_shift")
    __rpow__ = _reflected("power")
    __lt__, __le__ = _forward("less"), _forward("less_equal")
    __gt__, __ge__ = _forward("greater"), _forward("greater_equal")
    __eq__ = _equality("equal", "__eq__")  # type: ignore[assignment]
    __ne__ = _equality("not_equal", "__ne__")  # type: ignore[assignment]
    __neg__, __pos__ = _unary("negative"), _unary("positive")
    __abs__, __invert__ = _unary("absolute"), _unary("invert")

    def __divmod__(self, other: Any) -> Any:
        return (self // other, self % other) if is_operand(other) else NotImplemented

    def __rdivmod__(self: Any, other: Any) -> Any:
        if not is_operand(other):
            return NotImplemented
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __pow__(self, other: Any) -> Any:
        return _power(self, other, None) if is_operand(other) else NotImplemented

    def __ipow__(self, other: Any) -> Any:
        return _power(self, other, _target(self))

    def __matmul__(self: Any, other: Any) -> Any:
        return self._matmul(self, other, None) if is_operand(other) else NotImplemented

    def __rmatmul__(self: Any, other: Any) -> Any:
        return self._matmul(other, self, None) if is_operand(other) else NotImplemented

    def __imatmul__(self: Any, other: Any) -> Any:
        return self._matmul(self, other, self)
