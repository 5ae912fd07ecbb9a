"""Runs NumPy's ufuncs on the device. NumPy itself says which types they take and give."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._runtime.context import default_context
from .._runtime.dtypes import device_dtype, variable_type
from . import array as _array
from .expressions import WEAK, Expression, Variable, as_operand, check_output, context_of
from .formulas import COMPARISONS, formulas, preamble

if TYPE_CHECKING:
    from .._runtime.context import Context
    from .array import Array

_HALF, _DOUBLE = np.dtype("float16"), np.dtype("float64")


def _input(name: str, operand: Any, dtype: np.dtype[Any]) -> Variable:
    """A number is converted on the host, and an array's elements on the device."""
    if isinstance(operand, _array.Array):
        return Variable(name, operand.dtype, abi.GE_READ)
    return Variable(name, dtype, abi.GE_SCALAR)


def _stored(value: str, computed: np.dtype[Any], stored: np.dtype[Any]) -> str:
    """Halves are floats in an expression, so this rounds where NumPy would, and only there."""
    value = f"({variable_type(computed)})({value})"
    if computed == _HALF and stored != _HALF:
        value = f"ga_half2float(ga_float2half({value}))"
    if computed == _DOUBLE and stored == _HALF:
        value = f"ga_half2float(ga_double2half({value}))"
    return f"({variable_type(stored)}){value}"


def _compiled(
    context: Context,
    results: Sequence[str],
    loop: Sequence[np.dtype[Any]],
    operands: Sequence[Any],
    outs: Sequence[Array | None],
) -> Expression:
    """`results` are formulas, and `loop` has the types of their operands and then their own."""
    variables, statements = [], []
    for name, operand, dtype in zip("abc", operands, loop, strict=False):
        variables.append(_input(f"given_{name}", operand, dtype))
        statements.append("const {0} {1} = ({0})given_{1}".format(variable_type(dtype), name))
    for name, out, dtype, formula in zip("xy", outs, loop[len(operands) :], results, strict=False):
        variables.append(Variable(name, dtype if out is None else out.dtype, abi.GE_WRITE))
        statements.append(f"{name} = {_stored(formula, dtype, variables[-1].dtype)}")
    code = ";\n".join(statements)
    return Expression(context, variables, code, preamble(loop[0], code))


def _type_of(operand: Any) -> Any:
    return type(operand) if type(operand) in WEAK else operand.dtype


def _key(name: str, operands: Sequence[Any], outs: Sequence[Array | None]) -> tuple[Any, ...]:
    # A dtype equals the Python type of its numbers, so a scalar is known by the name of its type.
    types = [
        each.dtype if isinstance(each, _array.Array) else type(each).__name__ for each in operands
    ]
    if any(out is not None for out in outs):
        types += ["" if out is None else out.dtype.char for out in outs]
    return (name, *types)


def _comparable(number: Any, other: Any) -> Any:
    """Integers can be compared with any Python int, however large."""
    if type(number) is not int or type(other) in WEAK or other.dtype.kind not in "iu":
        return number
    limits = np.iinfo(other.dtype)
    if limits.min <= number <= limits.max:
        return other.dtype.type(number)
    if other.dtype.itemsize < 8 or (number < 0 and other.dtype.kind == "u"):
        return np.int64(-(1 << 40) if number < 0 else 1 << 40)
    return np.float64(math.inf if number > 0 else -math.inf)


def _prepared(given: Sequence[Any], outs: Sequence[Any]) -> tuple[Context, list[Any]]:
    """The context and the operands, of which one is an array if no output is."""
    context = context_of([*given, *outs]) or default_context()
    operands = [as_operand(value, context) for value in given]
    if context_of([*operands, *outs]) is None:
        strong = next((k for k, each in enumerate(operands) if type(each) not in WEAK), 0)
        operands[strong] = _array.uploaded(np.asarray(operands[strong]), context)
    for out in outs:
        if out is not None:
            check_output(out, operands)
    return context, operands


def _refuse_negative(exponent: Any) -> None:
    if isinstance(exponent, _array.Array):
        negative = exponent.dtype.kind == "i" and exponent.size > 0 and exponent.min().item() < 0
    else:
        negative = exponent < 0
    if negative:
        raise ValueError("integers cannot be raised to negative integer powers")


def _is_repeated(base: Any, exponent: Any) -> bool:
    """Whether NumPy's loop would see one exponent for all elements."""
    return not getattr(exponent, "ndim", 0) or exponent.size == 1 < getattr(base, "size", 1)


def apply(ufunc: np.ufunc, given: Sequence[Any], out: Any = None) -> Any:
    """`ufunc(*given, out=out)`, on the device of the arrays among them."""
    name = ufunc.__name__
    outs = (None,) * ufunc.nout if out is None else out if isinstance(out, tuple) else (out,)
    if len(given) != ufunc.nin or len(outs) != ufunc.nout:
        raise TypeError(
            f"{name} takes {ufunc.nin} operands and {ufunc.nout} outputs, "
            f"got {len(given)} and {len(outs)}"
        )
    context, operands = _prepared(given, outs)
    if name in COMPARISONS:
        operands = [_comparable(*operands), _comparable(*reversed(operands))]

    formula = "power_by_one_number" if name == "power" and _is_repeated(*operands) else name
    key = _key(formula, operands, outs)
    expression = context._expressions.get(key)
    if expression is None:
        wanted = (*map(_type_of, operands), *(None if out is None else out.dtype for out in outs))
        loop = tuple(map(device_dtype, ufunc.resolve_dtypes(wanted)))
        expression = _compiled(context, formulas(formula, loop[: ufunc.nin]), loop, operands, outs)
        context._expressions[key] = expression
    if name == "power" and np.result_type(*(getattr(x, "dtype", x) for x in operands)).kind == "i":
        shapes = [getattr(each, "shape", ()) for each in operands]
        if 0 not in np.broadcast_shapes(*shapes):
            _refuse_negative(operands[1])
    results = expression(context, operands, outs)
    for result, given_out in zip(results if ufunc.nout > 1 else (results,), outs, strict=True):
        if given_out is None:
            result._as_result()
    return results


def _with_formula(
    formula: str,
    loop: Sequence[np.dtype[Any]],
    context: Context,
    operands: Sequence[Any],
    out: Array | None,
) -> Array:
    key = (*_key(formula, operands, (out,)), *loop)
    if key not in context._expressions:
        context._expressions[key] = _compiled(context, [formula], loop, operands, (out,))
    result: Array = context._expressions[key](context, operands, (out,))
    return result


def where(condition: Any, x: Any, y: Any, /) -> Array:
    """The elements of `x` where `condition` is true, and those of `y` elsewhere."""
    context, operands = _prepared((condition, x, y), ())
    dtype = device_dtype(np.result_type(*(getattr(each, "dtype", each) for each in operands[1:])))
    return _with_formula(
        "a ? b : c", (np.dtype(bool), dtype, dtype, dtype), context, operands, None
    )


def fill(array: Array, number: np.generic) -> None:
    """Sets every element, without waiting for the device. Types of one size share a kernel."""
    if array.itemsize <= 8:
        bits = f"u{array.itemsize}"
        array, number = array.view(bits), number.view(bits)
    _with_formula("a", (array.dtype, array.dtype), array.context, (number,), array)


class Ufunc:
    """One of NumPy's functions, on the device."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc, self.__name__ = ufunc, ufunc.__name__
        self.__doc__ = f"numpy.{self.__name__} on the device. Of its options, it takes `out`."

    def __repr__(self) -> str:
        return f"<gpuarray.{self.__name__}>"

    def __call__(self, *operands: Any, out: Array | tuple[Array | None, ...] | None = None) -> Any:
        if out is None and len(operands) == self._ufunc.nargs:
            operands, out = operands[: self._ufunc.nin], operands[self._ufunc.nin :]
        return apply(self._ufunc, operands, out)
