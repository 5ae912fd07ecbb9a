"""The device code of NumPy's ufuncs.

A formula is an expression of `a` and `b`, which have the type `T`. It is listed under the kinds of
dtype that it is for. `U` is an unsigned type whose overflow is defined, `R` is the type of a
complex number's parts, and the functions `np_*` are in the folder `formulas`.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._runtime.dtypes import variable_type

COMPARISONS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_COMPLEX_ORDER = {
    "less": "ga_cless(a, b)",
    "less_equal": "ga_cless(a, b) || a == b",
    "greater": "ga_cless(b, a)",
    "greater_equal": "ga_cless(b, a) || a == b",
}
_C_NAMES = {
    **{name: name for name in ("cbrt", "fabs")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
_DEGREE = math.pi / 180

_FORMULAS: dict[str, dict[str, str]] = {
    "add": {"b": "a | b", "iu": "(U)a + (U)b", "fc": "a + b"},
    "subtract": {"iu": "(U)a - (U)b", "fc": "a - b"},
    "multiply": {"b": "a & b", "iu": "(U)a * (U)b", "f": "a * b", "c": "ga_cmul(a, b)"},
    "divide": {"f": "a / b", "c": "ga_cdiv(a, b)"},
    "floor_divide": {"iuf": "np_floor_divide(a, b)"},
    "remainder": {"iuf": "np_remainder(a, b)"},
    "divmod": {"iuf": "np_floor_divide(a, b); np_remainder(a, b)"},
    "fmod": {"iu": "np_fmod(a, b)", "f": "fmod(a, b)"},
    "power": {"iuc": "np_power(a, b)", "f": "pow(a, b)"},
    "negative": {"iu": "0 - (U)a", "fc": "-a"},
    "positive": {"iufc": "a"},
    "conjugate": {"iuf": "a", "c": "ga_conj(a)"},
    "absolute": {"bu": "a", "i": "a < 0 ? 0 - (U)a : (U)a", "f": "fabs(a)", "c": "ga_cabs(a)"},
    "sign": {"u": "a > 0", "if": "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a", "c": "np_sign(a)"},
    "square": {"iu": "(U)a * (U)a", "f": "a * a", "c": "ga_cmul(a, a)"},
    "reciprocal": {
        "iu": "np_reciprocal(a)",
        "f": "1 / a",
        "c": "a == 0 ? np_z(NAN, NAN) : ga_cdiv(np_z(1, 0), a)",
    },
    "maximum": {
        "biuf": "a > b || a != a ? a : b",
        "c": "a == a && (ga_cless(a, b) || b != b) ? b : a",
    },
    "minimum": {
        "biuf": "a < b || a != a ? a : b",
        "c": "a == a && (ga_cless(b, a) || b != b) ? b : a",
    },
    "fmax": {"biu": "a > b ? a : b", "f": "fmax(a, b)"},
    "fmin": {"biu": "a < b ? a : b", "f": "fmin(a, b)"},
    "rint": {"f": "rint(a)", "c": "ga_complex(rint(ga_real(a)), rint(ga_imag(a)))"},
    "exp2": {"f": "exp2(a)", "c": f"np_exp(np_scaled(a, {math.log(2)}))"},
    "log2": {"f": "log2(a)", "c": f"np_scaled(np_log(a), {1 / math.log(2)})"},
    "log10": {"f": "log10(a)", "c": f"np_scaled(np_log(a), {1 / math.log(10)})"},
    "log1p": {"f": "log1p(a)", "c": "np_log(np_z(ga_real(a) + 1, ga_imag(a)))"},
    "logaddexp": {"f": "np_logaddexp(a, b)"},
    "sin": {"f": "sin(a)", "c": "np_sin(a)"},
    "cos": {"f": "cos(a)", "c": "np_cosh(np_times_i(a))"},
    "tan": {"f": "tan(a)", "c": "np_over_i(np_tanh(np_times_i(a)))"},
    "arctan2": {"f": "atan2(a, b)"},
    "hypot": {"f": "np_hypot(a, b)"},
    "copysign": {"f": "copysign(a, b)"},
    "deg2rad": {"f": f"a * (T){_DEGREE}"},
    "rad2deg": {"f": f"a * (T){1 / _DEGREE}"},
    "signbit": {"f": "signbit(a)"},
    "isnan": {"biu": "0", "fc": "a != a"},
    "isinf": {"biu": "0", "f": "isinf(a)", "c": "isinf(ga_real(a)) || isinf(ga_imag(a))"},
    "isfinite": {
        "biu": "1",
        "f": "isfinite(a)",
        "c": "isfinite(ga_real(a)) && isfinite(ga_imag(a))",
    },
    "bitwise_and": {"biu": "a & b"},
    "bitwise_or": {"biu": "a | b"},
    "bitwise_xor": {"biu": "a ^ b"},
    "invert": {"b": "!a", "iu": "~a"},
    "left_shift": {"iu": "np_left_shift(a, b)"},
    "right_shift": {"iu": "np_right_shift(a, b)"},
    "logical_and": {"biufc": "a != 0 && b != 0"},
    "logical_or": {"biufc": "a != 0 || b != 0"},
    "logical_xor": {"biufc": "(a != 0) != (b != 0)"},
    "logical_not": {"biufc": "a == 0"},
    **{name: {"f": f"{c_name}(a)"} for name, c_name in _C_NAMES.items()},
    **{name: {"biu": "a", "f": f"{name}(a)"} for name in ("floor", "ceil", "trunc")},
    **{
        name: {"f": f"{name}(a)", "c": f"np_{name}(a)"}
        for name in ("sqrt", "exp", "expm1", "log", "sinh", "cosh", "tanh")
    },
    **{
        name: {"biuf": f"a {sign} b", "c": _COMPLEX_ORDER.get(name, f"a {sign} b")}
        for name, sign in COMPARISONS.items()
    },
}
_FILES = {"i": "integer", "u": "integer", "f": "real", "c": "complex"}


def is_offered(ufunc: np.ufunc) -> bool:
    return ufunc.__name__ in _FORMULAS and getattr(np, ufunc.__name__) is ufunc


def formulas(name: str, operands: tuple[np.dtype[Any], ...]) -> list[str]:
    """One for each result of a ufunc whose loop takes these types."""
    kinds = "".join(dtype.kind for dtype in operands)
    if name in COMPARISONS and kinds in ("iu", "ui"):
        # No type holds both an int64 and a uint64.
        sign = COMPARISONS[name]
        signed, below = ("a", f"0 {sign} 1") if kinds == "iu" else ("b", f"1 {sign} 0")
        return [f"{signed} < 0 ? {below} : (U)a {sign} (U)b"]
    if name == "power_by_one_number":
        # NumPy takes other functions for these, and the root of -inf is NaN.
        if operands[0].char in "fd":
            return [
                "b == 0.5f ? sqrt(a) : b == 2 ? a * a : b == 1 ? a : b == -1 ? 1 / a : pow(a, b)"
            ]
        name = "power"
    for listed, formula in _FORMULAS[name].items():
        if kinds[0] in listed:
            return formula.split("; ")
    raise TypeError(f"{name} is not offered on the device for {operands[0]}")


def preamble(dtype: np.dtype[Any], formula: str) -> str:
    """What `formula` needs, for operands of this type."""
    lines = [
        f"typedef {variable_type(dtype)} T;",
        f"typedef {'ga_ulong' if dtype.itemsize == 8 else 'ga_uint'} U;",
        f"#define SIGNED {int(dtype.kind == 'i')}",
    ]
    if dtype.kind == "c":
        lines.append(f"typedef {variable_type(np.finfo(dtype).dtype)} R;")
    if "np_" in formula:
        from pathlib import Path  # It would be a fifth of the package's import time.

        path = Path(__file__).with_name("device_code") / f"{_FILES[dtype.kind]}.cluda"
        lines.append(path.read_text(encoding="ascii"))
    return "\n".join(lines)
