"""Python's operators on arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .expressions import WEAK, c_value, is_operand
from .formulas import is_offered
from .matmul import matmul
from .numpy_functions import offered
from .ufuncs import apply, fill

if TYPE_CHECKING:
    from .array import Array

_Binary = Callable[[Any, Any], "Array"]


def _forward(ufunc: np.ufunc) -> _Binary:
    name = ufunc.__name__

    def method(self: Array, other: Any) -> Any:
        if type(other) is type(self):
            known = self._context._expressions.get((name, self._dtype, other._dtype))
            if known is not None:
                return known.of_two(self, other._handle)
        elif type(other) in WEAK:
            known = self._context._expressions.get((name, self._dtype, type(other).__name__))
            if known is not None:
                return known.of_two(self, c_value(other, known.inputs[1]))
        return apply(ufunc, (self, other)) if is_operand(other) else NotImplemented

    return method


def _reflected(ufunc: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda self, other: apply(ufunc, (other, self)) if is_operand(other) else NotImplemented


def _target(array: Any) -> Any:
    """The output of an operator in place. A scalar is replaced, as other names may share it."""
    return None if array._is_scalar else array


def _all_three(ufunc: np.ufunc) -> tuple[_Binary, _Binary, _Binary]:
    def in_place(self: Array, other: Any) -> Any:
        return apply(ufunc, (self, other), _target(self))

    return _forward(ufunc), _reflected(ufunc), in_place


def _equality(ufunc: np.ufunc, name: str) -> _Binary:
    """Python's answer where neither side has one would be a single bool, from their identities."""
    forward = _forward(ufunc)

    def method(self: Array, other: Any) -> Any:
        if other is None or isinstance(other, (str, bytes)):
            result = self._empty_like(np.dtype(bool), "K")
            fill(result, np.bool_(ufunc is np.not_equal))
            return result
        result = forward(self, other)
        if result is NotImplemented:
            result = getattr(type(other), name)(other, self)
        if result is NotImplemented:
            raise TypeError(f"an array cannot be compared with {type(other).__name__}; see asarray")
        return result

    return method


def _unary(ufunc: np.ufunc) -> Callable[[Any], Array]:
    return lambda self: apply(ufunc, (self,))


def _power(base: Any, exponent: Any, out: Any) -> Any:
    """NumPy's operator gives some powers to other functions, whose types and NaNs differ."""
    if type(exponent) is int and exponent == 2:
        return apply(np.square, (base,), out)
    if base.dtype.kind in "fc" and type(exponent) is int and exponent == -1:
        return apply(np.reciprocal, (base,), out)
    if base.dtype.kind in "fc" and type(exponent) is float and exponent == 0.5:
        return apply(np.sqrt, (base,), out)
    return apply(np.power, (base, exponent), out)


class Operators:
    """The part of Array that runs NumPy's functions."""

    __slots__ = ()

    __add__, __radd__, __iadd__ = _all_three(np.add)
    __sub__, __rsub__, __isub__ = _all_three(np.subtract)
    __mul__, __rmul__, __imul__ = _all_three(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _all_three(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _all_three(np.floor_divide)
    __mod__, __rmod__, __imod__ = _all_three(np.remainder)
    __and__, __rand__, __iand__ = _all_three(np.bitwise_and)
    __or__, __ror__, __ior__ = _all_three(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _all_three(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _all_three(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _all_three(np.right_shift)
    __rpow__, __rdivmod__ = _reflected(np.power), _reflected(np.divmod)
    __lt__, __le__ = _forward(np.less), _forward(np.less_equal)
    __gt__, __ge__ = _forward(np.greater), _forward(np.greater_equal)
    __eq__ = _equality(np.equal, "__eq__")  # type: ignore[assignment]
    __ne__ = _equality(np.not_equal, "__ne__")  # type: ignore[assignment]
    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)

    def __divmod__(self, other: Any) -> Any:
        return apply(np.divmod, (self, other)) if is_operand(other) else NotImplemented

    def __pow__(self, other: Any) -> Any:
        return _power(self, other, None) if is_operand(other) else NotImplemented

    def __ipow__(self, other: Any) -> Any:
        return _power(self, other, _target(self))

    def __matmul__(self, other: Any) -> Any:
        return matmul(self, other) if is_operand(other) else NotImplemented

    def __rmatmul__(self, other: Any) -> Any:
        return matmul(other, self) if is_operand(other) else NotImplemented

    def __imatmul__(self: Any, other: Any) -> Any:
        return matmul(self, other, self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        """Makes `numpy.sin(array)` run on the device, or raise."""
        if not all(map(is_operand, operands)):
            return NotImplemented
        out = options.pop("out", None)
        if method != "__call__" or options or not (is_offered(ufunc) or ufunc is np.matmul):
            called = ufunc.__name__ + ("" if method == "__call__" else f".{method}")
            given = f" with {', '.join(options)}" if options else ""
            raise TypeError(f"{called}{given} is not offered on the device; call .numpy() first")
        if ufunc is np.matmul:
            return matmul(*operands, *(out or ()))
        return apply(ufunc, operands, out)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        """The same for `numpy.sum(array)` and the like."""
        return offered(function)(*args, **options)
