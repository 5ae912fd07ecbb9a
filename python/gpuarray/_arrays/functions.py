"""The elementwise functions, under NumPy's names and the array API's."""

from __future__ import annotations

from typing import Any

import numpy as np

from .array import Array
from .creation import as_array
from .operands import check_output
from .selection import add_at, nonzero
from .ufuncs import Ufunc, apply

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "add",
    "allclose",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "array_equal",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "divide",
    "divmod",
    "equal",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "invert",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "power",
    "rad2deg",
    "real",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "where",
]  # fmt: skip

absolute = Ufunc("absolute", 1)


class _Add(Ufunc):
    at = staticmethod(add_at)


add = _Add("add", 2)
arccos = Ufunc("arccos", 1)
arccosh = Ufunc("arccosh", 1)
arcsin = Ufunc("arcsin", 1)
arcsinh = Ufunc("arcsinh", 1)
arctan = Ufunc("arctan", 1)
arctan2 = Ufunc("arctan2", 2)
arctanh = Ufunc("arctanh", 1)
bitwise_and = Ufunc("bitwise_and", 2)
bitwise_or = Ufunc("bitwise_or", 2)
bitwise_xor = Ufunc("bitwise_xor", 2)
cbrt = Ufunc("cbrt", 1)
ceil = Ufunc("ceil", 1)
conjugate = Ufunc("conjugate", 1)
copysign = Ufunc("copysign", 2)
cos = Ufunc("cos", 1)
cosh = Ufunc("cosh", 1)
deg2rad = Ufunc("deg2rad", 1)
divide = Ufunc("divide", 2)
equal = Ufunc("equal", 2)
erf = Ufunc("erf", 1)
erfc = Ufunc("erfc", 1)
exp = Ufunc("exp", 1)
exp2 = Ufunc("exp2", 1)
expm1 = Ufunc("expm1", 1)
fabs = Ufunc("fabs", 1)
floor = Ufunc("floor", 1)
floor_divide = Ufunc("floor_divide", 2)
fmax = Ufunc("fmax", 2)
fmin = Ufunc("fmin", 2)
fmod = Ufunc("fmod", 2)
greater = Ufunc("greater", 2)
greater_equal = Ufunc("greater_equal", 2)
hypot = Ufunc("hypot", 2)
invert = Ufunc("invert", 1)
isfinite = Ufunc("isfinite", 1)
isinf = Ufunc("isinf", 1)
isnan = Ufunc("isnan", 1)
left_shift = Ufunc("left_shift", 2)
less = Ufunc("less", 2)
less_equal = Ufunc("less_equal", 2)
log = Ufunc("log", 1)
log10 = Ufunc("log10", 1)
log1p = Ufunc("log1p", 1)
log2 = Ufunc("log2", 1)
logaddexp = Ufunc("logaddexp", 2)
logical_and = Ufunc("logical_and", 2)
logical_not = Ufunc("logical_not", 1)
logical_or = Ufunc("logical_or", 2)
logical_xor = Ufunc("logical_xor", 2)
maximum = Ufunc("maximum", 2)
minimum = Ufunc("minimum", 2)
multiply = Ufunc("multiply", 2)
negative = Ufunc("negative", 1)
nextafter = Ufunc("nextafter", 2)
not_equal = Ufunc("not_equal", 2)
positive = Ufunc("positive", 1)
power = Ufunc("power", 2)
rad2deg = Ufunc("rad2deg", 1)
reciprocal = Ufunc("reciprocal", 1)
remainder = Ufunc("remainder", 2)
right_shift = Ufunc("right_shift", 2)
rint = Ufunc("rint", 1)
sign = Ufunc("sign", 1)
signbit = Ufunc("signbit", 1)
sin = Ufunc("sin", 1)
sinh = Ufunc("sinh", 1)
sqrt = Ufunc("sqrt", 1)
square = Ufunc("square", 1)
subtract = Ufunc("subtract", 2)
tan = Ufunc("tan", 1)
tanh = Ufunc("tanh", 1)
trunc = Ufunc("trunc", 1)

abs, conj, mod, pow, true_divide = absolute, conjugate, remainder, power, divide
acos, asin, atan, atan2 = arccos, arcsin, arctan, arctan2
acosh, asinh, atanh = arccosh, arcsinh, arctanh
bitwise_invert, bitwise_left_shift, bitwise_right_shift = invert, left_shift, right_shift


def divmod(x1: Any, x2: Any, /, *outs: Array | None, out: Any = None) -> tuple[Array, Array]:
    """`floor_divide` and `remainder`. `out` is a pair."""
    targets = outs or out or (None, None)
    if not isinstance(targets, tuple) or len(targets) != 2 or (outs and out):
        raise TypeError("divmod has two outputs")
    # The first output may be an operand, so it is written last.
    quotient = floor_divide(x1, x2)
    if targets[0] is None:
        return quotient, remainder(x1, x2, out=targets[1])
    check_output(targets[0])
    rest = remainder(x1, x2, out=targets[1])
    return positive(quotient, out=targets[0]), rest


def where(condition: Any, x1: Any = None, x2: Any = None, /) -> Any:
    """The elements of `x1` where `condition` is true, else those of `x2`. Alone, its `nonzero`."""
    if x1 is None and x2 is None:
        return nonzero(condition)
    if x1 is None or x2 is None:
        raise ValueError("where takes both x1 and x2, or neither")
    return apply("where", (condition, x1, x2))


def clip(x: Any, /, min: Any = None, max: Any = None, out: Array | None = None) -> Array:
    """The elements, raised to `min` and then lowered to `max`. Either may be None."""
    x = as_array(x)
    if x.dtype.kind in "iu":
        limits = np.iinfo(x.dtype)
        min = None if min.__class__ is int and min <= limits.min else min
        max = None if max.__class__ is int and max >= limits.max else max
    if min is not None and max is not None:
        return apply("clip", (x, min, max), out)
    if max is not None:
        return minimum(x, max, out=out)
    return maximum(x, x if min is None else min, out=out)


def round(x: Any, /, decimals: int = 0, out: Array | None = None) -> Array:
    """The nearest numbers with so many decimals. A tie goes to the even one."""
    x = as_array(x)
    is_whole = x.dtype.kind in "iu"
    if is_whole and decimals >= 0:
        return positive(x, out=out)
    if decimals == 0:
        return rint(x, out=out)
    if decimals > 0:
        return divide(rint(x * 10.0**decimals), 10.0**decimals, out=out)
    result = rint(x / 10.0**-decimals) * 10.0**-decimals
    return positive(result.astype(x.dtype, copy=False), out=out)


def real(x: Any, /) -> Array:
    """A view of the real parts."""
    return as_array(x).real


def imag(x: Any, /) -> Array:
    """A view of the imaginary parts, or read-only zeros."""
    return as_array(x).imag


def _both_nan(a: Any, b: Any, beside: Array) -> Array:
    return isnan(as_array(a, beside)) & isnan(as_array(b, beside))


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Array:
    """Where `a` is within `atol + rtol * abs(b)` of `b`."""
    close = apply("isclose", (a, b, rtol, atol))
    return close | _both_nan(a, b, close) if equal_nan else close


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    """Whether all elements are close. It waits for the answer."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether the shapes and all elements are equal. It waits for the answer."""
    if np.shape(a1) != np.shape(a2):
        return False
    same = equal(a1, a2)
    return bool((same | _both_nan(a1, a2, same) if equal_nan else same).all())
