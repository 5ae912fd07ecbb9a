// The one definition of each elementwise operation. Names, types and special values are NumPy's.
#include "array/ops/operation.hpp"

namespace ga::array {

std::span<const Operation> operations() {
  using enum Typing;
  // clang-format off
  static constexpr Operation table[] = {
    // Arithmetic
    {"add", 2, common, {{{"b", "a | b"}, {"iu", "(U)a + (U)b"}, {"fc", "a + b"}}}},
    {"subtract", 2, no_bools, {{{"iu", "(U)a - (U)b"}, {"fc", "a - b"}}}},
    {"multiply", 2, common,
     {{{"b", "a & b"}, {"iu", "(U)a * (U)b"}, {"f", "a * b"}, {"c", "ga_cmul(a, b)"}}}},
    {"divide", 2, quotient, {{{"f", "a / b"}, {"c", "ga_cdiv(a, b)"}}}},
    {"floor_divide", 2, common, {{{"iuf", "np_floor_divide(a, b)"}}}},
    {"remainder", 2, common, {{{"iuf", "np_remainder(a, b)"}}}},
    {"fmod", 2, common, {{{"iu", "np_fmod(a, b)"}, {"f", "fmod(a, b)"}}}},
    {"power", 2, power, {{{"iuc", "np_power(a, b)"}, {"f", "pow(a, b)"}}}},
    {"negative", 1, no_bools, {{{"iu", "0 - (U)a"}, {"fc", "-a"}}}},
    {"positive", 1, no_bools, {{{"iufc", "a"}}}},
    {"absolute", 1, part,
     {{{"bu", "a"}, {"i", "a < 0 ? 0 - (U)a : (U)a"}, {"f", "fabs(a)"}, {"c", "ga_cabs(a)"}}}},
    {"fabs", 1, common, {{{"f", "fabs(a)"}}}},
    {"sign", 1, no_bools,
     {{{"u", "a > 0"}, {"if", "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a"}, {"c", "np_sign(a)"}}}},
    {"square", 1, common, {{{"iu", "(U)a * (U)a"}, {"f", "a * a"}, {"c", "ga_cmul(a, a)"}}}},
    {"reciprocal", 1, common, {{{"iuc", "np_reciprocal(a)"}, {"f", "1 / a"}}}},
    {"conjugate", 1, common, {{{"iuf", "a"}, {"c", "ga_conj(a)"}}}},
    {"real", 1, part, {{{"biuf", "a"}, {"c", "ga_real(a)"}}}},
    {"imag", 1, part, {{{"biuf", "0"}, {"c", "ga_imag(a)"}}}},
    {"copysign", 2, common, {{{"f", "copysign(a, b)"}}}},
    {"nextafter", 2, common, {{{"f", "np_nextafter(a, b)"}}}},

    // Powers and logarithms
    {"sqrt", 1, common, {{{"f", "sqrt(a)"}, {"c", "np_sqrt(a)"}}}},
    {"exp", 1, common, {{{"f", "ga_exp(a)"}, {"c", "np_exp(a)"}}}},
    {"exp2", 1, common, {{{"f", "exp2(a)"}, {"c", "np_exp2(a)"}}}},
    {"expm1", 1, common, {{{"f", "expm1(a)"}, {"c", "np_expm1(a)"}}}},
    {"log", 1, common, {{{"f", "ga_log(a)"}, {"c", "np_log(a)"}}}},
    {"log2", 1, common, {{{"f", "log2(a)"}, {"c", "np_log2(a)"}}}},
    {"log10", 1, common, {{{"f", "log10(a)"}, {"c", "np_log10(a)"}}}},
    {"log1p", 1, common, {{{"f", "log1p(a)"}, {"c", "np_log1p(a)"}}}},
    {"cbrt", 1, common, {{{"f", "cbrt(a)"}}}},
    {"erf", 1, common, {{{"f", "erf(a)"}}}},
    {"erfc", 1, common, {{{"f", "erfc(a)"}}}},
    {"hypot", 2, common, {{{"f", "np_hypot(a, b)"}}}},
    {"logaddexp", 2, common, {{{"f", "np_logaddexp(a, b)"}}}},

    // Angles
    {"sin", 1, common, {{{"f", "sin(a)"}, {"c", "np_sin(a)"}}}},
    {"cos", 1, common, {{{"f", "cos(a)"}, {"c", "np_cos(a)"}}}},
    {"tan", 1, common, {{{"f", "tan(a)"}, {"c", "np_tan(a)"}}}},
    {"sinh", 1, common, {{{"f", "sinh(a)"}, {"c", "np_sinh(a)"}}}},
    {"cosh", 1, common, {{{"f", "cosh(a)"}, {"c", "np_cosh(a)"}}}},
    {"tanh", 1, common, {{{"f", "ga_tanh(a)"}, {"c", "np_tanh(a)"}}}},
    {"arcsin", 1, common, {{{"f", "asin(a)"}, {"c", "np_asin(a)"}}}},
    {"arccos", 1, common, {{{"f", "acos(a)"}, {"c", "np_acos(a)"}}}},
    {"arctan", 1, common, {{{"f", "atan(a)"}, {"c", "np_atan(a)"}}}},
    {"arcsinh", 1, common, {{{"f", "asinh(a)"}, {"c", "np_asinh(a)"}}}},
    {"arccosh", 1, common, {{{"f", "acosh(a)"}, {"c", "np_acosh(a)"}}}},
    {"arctanh", 1, common, {{{"f", "atanh(a)"}, {"c", "np_atanh(a)"}}}},
    {"arctan2", 2, common, {{{"f", "atan2(a, b)"}}}},
    {"deg2rad", 1, common, {{{"f", "a * (T)0.017453292519943295"}}}},
    {"rad2deg", 1, common, {{{"f", "a * (T)57.29577951308232"}}}},

    // Rounding and choosing
    {"floor", 1, common, {{{"biu", "a"}, {"f", "floor(a)"}}}},
    {"ceil", 1, common, {{{"biu", "a"}, {"f", "ceil(a)"}}}},
    {"trunc", 1, common, {{{"biu", "a"}, {"f", "trunc(a)"}}}},
    {"rint", 1, common, {{{"f", "rint(a)"}, {"c", "np_z(rint(ga_real(a)), rint(ga_imag(a)))"}}}},
    {"maximum", 2, common,
     {{{"biu", "a > b ? a : b"}, {"f", "a > b || a != a ? a : b"},
       {"c", "a == a && (ga_cless(a, b) || b != b) ? b : a"}}}},
    {"minimum", 2, common,
     {{{"biu", "a < b ? a : b"}, {"f", "a < b || a != a ? a : b"},
       {"c", "a == a && (ga_cless(b, a) || b != b) ? b : a"}}}},
    {"fmax", 2, common,
     {{{"biu", "a > b ? a : b"}, {"f", "fmax(a, b)"},
       {"c", "b == b && (ga_cless(a, b) || a != a) ? b : a"}}}},
    {"fmin", 2, common,
     {{{"biu", "a < b ? a : b"}, {"f", "fmin(a, b)"},
       {"c", "b == b && (ga_cless(b, a) || a != a) ? b : a"}}}},
    {"clip", 3, common,
     {{{"biu", "(a < b ? b : a) > c ? c : a < b ? b : a"}, {"f", "np_clip(a, b, c)"}}}},
    {"where", 3, choice, {{{"biufc", "a ? b : c"}}}},

    // Tests. The integers' formula of a comparison is always "a OPERATOR b".
    {"equal", 2, comparison, {{{"biufc", "a == b"}}}},
    {"not_equal", 2, comparison, {{{"biufc", "a != b"}}}},
    {"less", 2, comparison, {{{"biuf", "a < b"}, {"c", "ga_cless(a, b)"}}}},
    {"less_equal", 2, comparison, {{{"biuf", "a <= b"}, {"c", "ga_cless(a, b) || a == b"}}}},
    {"greater", 2, comparison, {{{"biuf", "a > b"}, {"c", "ga_cless(b, a)"}}}},
    {"greater_equal", 2, comparison, {{{"biuf", "a >= b"}, {"c", "ga_cless(b, a) || a == b"}}}},
    {"isclose", 4, test,
     {{{"f", "a == b || (isfinite(b) && fabs(a - b) <= d + c * fabs(b))"},
       {"c", "np_isclose(a, b, ga_real(c), ga_real(d))"}}}},
    {"isnan", 1, test, {{{"biu", "0"}, {"fc", "a != a"}}}},
    {"isinf", 1, test,
     {{{"biu", "0"}, {"f", "isinf(a)"}, {"c", "isinf(ga_real(a)) || isinf(ga_imag(a))"}}}},
    {"isfinite", 1, test,
     {{{"biu", "1"}, {"f", "isfinite(a)"}, {"c", "isfinite(ga_real(a)) && isfinite(ga_imag(a))"}}}},
    {"signbit", 1, test, {{{"f", "signbit(a)"}}}},

    // Logic and bits
    {"logical_and", 2, logic, {{{"b", "a && b"}}}},
    {"logical_or", 2, logic, {{{"b", "a || b"}}}},
    {"logical_xor", 2, logic, {{{"b", "a != b"}}}},
    {"logical_not", 1, logic, {{{"b", "!a"}}}},
    {"bitwise_and", 2, common, {{{"biu", "a & b"}}}},
    {"bitwise_or", 2, common, {{{"biu", "a | b"}}}},
    {"bitwise_xor", 2, common, {{{"biu", "a ^ b"}}}},
    {"invert", 1, common, {{{"b", "!a"}, {"iu", "~a"}}}},
    {"left_shift", 2, common, {{{"iu", "np_left_shift(a, b)"}}}},
    {"right_shift", 2, common, {{{"iu", "np_right_shift(a, b)"}}}},
  };
  // clang-format on
  return table;
}

} // namespace ga::array
