#include "array/codegen/folds.hpp"

#include "array/codegen/generator.hpp"
#include "core/error.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>

namespace ga::array {
namespace {

/// Integers are added as unsigned ones, whose overflow is defined and gives the same bits.
Element total_for(const Element &to) {
  if (to.is_integer()) return element_of(to.size == 8 ? GA_ULONG : GA_UINT);
  return computed_as(to);
}

Fold arithmetic(const Element &from, const Element &through, const Element &to, const char *combine,
                const char *identity) {
  const Element total = total_for(through);
  return {{{output("out", to), input("x", from)}, {}},
          total,
          cast(through, total, cast(from, through, "x")),
          combine,
          identity,
          "out = " + cast(total, to, "a")};
}

std::string each_part(const Element &type, const std::string &value) {
  if (type.kind != Kind::complex) return value;
  return formatted("ga_complex(({0}){1}, ({0}){1})", type.size == 8 ? "ga_float" : "ga_double",
                   value);
}

/// A factor of 1 turns the other part of an infinity into NaN. NumPy has one, before the first
/// element, so the identity is marked by an imaginary -0 and left out.
Fold complex_product(const Element &from, const Element &to) {
  Fold fold =
      arithmetic(from, to, to, "ga_is_neutral(a) ? b : ga_is_neutral(b) ? a : ga_cmul(a, b)", "");
  const char *part = to.size == 8 ? "ga_float" : "ga_double";
  fold.identity = formatted("ga_complex(({0})1, -({0})0)", part);
  fold.map =
      formatted("ga_position == 0 ? ga_cmul(({0})1, {1}) : ga_is_neutral({1}) ? ({0})1 : {1}",
                to.name, fold.map);
  fold.finish = formatted("out = ga_count == 0 ? ({})1 : a", to.name);
  fold.preamble =
      "#define ga_is_neutral(z) (ga_real(z) == 1 && ga_imag(z) == 0 && signbit(ga_imag(z)))";
  return fold;
}

/// The value that every other one beats or equals.
std::string worst(const Element &type, bool greatest) {
  if (type.kind == Kind::real || type.kind == Kind::complex)
    return each_part(type, greatest ? "-INFINITY" : "INFINITY");
  if (type.kind == Kind::boolean) return greatest ? "0" : "1";
  if (type.kind == Kind::unsigned_integer) return formatted("({}){}", type.name, greatest ? 0 : -1);
  const uint64_t highest = (uint64_t{1} << (8 * type.size - 1)) - 1;
  return greatest ? formatted("(-{} - 1)", highest) : std::to_string(highest);
}

/// Whether the cast to `to` keeps every two values in their order, though it may round them.
bool keeps_order(const Element &from, const Element &to) {
  if (from.kind == Kind::boolean || to.kind == Kind::complex) return true;
  if (to.kind == Kind::real) return from.kind != Kind::complex;
  if (from.kind == to.kind) return to.size >= from.size;
  return from.kind == Kind::unsigned_integer && to.kind == Kind::signed_integer &&
         to.size > from.size;
}

Fold extremum(const Element &from, const Element &to, bool greatest) {
  if (!keeps_order(from, to))
    fail(GA_VALUE_ERROR, "the {} of {} may not fit in an output of {}",
         greatest ? "maximum" : "minimum", from.name, to.name);
  const Element value = computed_as(from);
  return {{{output("out", to), input("x", from)}, {}},
          value,
          cast(from, value, "x"),
          "ga_displaces(b, a) ? b : a",
          worst(value, greatest),
          "out = " + cast(value, to, "a"),
          extremum_preamble(value, greatest)};
}

Fold position_of_extremum(const Element &from, const Element &to, bool greatest) {
  if (!to.is_integer())
    fail(GA_VALUE_ERROR, "positions are integers, but the output is {}", to.name);
  const Element value = computed_as(from);
  return {{{output("out", to), input("x", from)}, {}},
          {-1, "ga_candidate", 2 * std::max<size_t>(value.size, 8), Kind::other},
          formatted("ga_candidate_at({}, (ga_index)ga_position)", cast(from, value, "x")),
          "ga_best(a, b)",
          formatted("ga_candidate_at({}, ~(ga_index)0)", worst(value, greatest)),
          formatted("out = ({})a.position", to.name),
          extremum_preamble(value, greatest),
          "ga_best_in_order(a, b)"};
}

Fold mean(const Element &from, const Element &to) {
  if (to.kind != Kind::real && to.kind != Kind::complex)
    fail(GA_VALUE_ERROR, "a mean is real or complex, but the output is {}", to.name);
  Fold fold = arithmetic(from, computed_as(to), to, "a + b", "0");
  const bool single = fold.total.typecode == GA_FLOAT || fold.total.typecode == GA_CFLOAT;
  const char *count = single ? "(ga_float)ga_count" : "(ga_double)ga_count";
  // NumPy divides by a complex count, whose imaginary 0 turns an infinity into NaN.
  const std::string quotient = to.kind == Kind::complex
                                   ? formatted("ga_complex((ga_real(a) + ga_imag(a) * 0) / {0}, "
                                               "(ga_imag(a) - ga_real(a) * 0) / {0})",
                                               count)
                                   : formatted("(a / {})", count);
  fold.finish = "out = " + cast(fold.total, to, quotient);
  return fold;
}

} // namespace

Fold fold_for(int op, const Element &from, const Element &to) {
  for (const Element *type : {&from, &to})
    if (type->kind == Kind::other) fail(GA_VALUE_ERROR, "{} is not a type of number", type->name);
  const Element truth = element_of(GA_BOOL);
  switch (op) {
  case GA_REDUCE_SUM: return arithmetic(from, to, to, "a + b", "0");
  case GA_REDUCE_PROD:
    return to.kind == Kind::complex ? complex_product(from, to)
                                    : arithmetic(from, to, to, "a * b", "1");
  case GA_REDUCE_MIN: return extremum(from, to, false);
  case GA_REDUCE_MAX: return extremum(from, to, true);
  case GA_REDUCE_ARGMIN: return position_of_extremum(from, to, false);
  case GA_REDUCE_ARGMAX: return position_of_extremum(from, to, true);
  case GA_REDUCE_ANY: return arithmetic(from, truth, to, "a | b", "0");
  case GA_REDUCE_ALL: return arithmetic(from, truth, to, "a & b", "1");
  case GA_REDUCE_MEAN: return mean(from, to);
  case running_sum: {
    // Adding -0 changes no number, and adding 0 would change -0.
    Fold fold = arithmetic(from, to, to, "a + b", "");
    fold.identity = each_part(fold.total, "-0.0f");
    return fold;
  }
  case running_product: {
    if (to.kind != Kind::complex) return arithmetic(from, to, to, "a * b", "1");
    Fold fold = complex_product(from, to);
    fold.map = formatted("ga_is_neutral({1}) ? ({0})1 : {1}", to.name, cast(from, to, "x"));
    fold.finish = "out = a";
    return fold;
  }
  default: {
    Fold fold = position_of_extremum(from, to, true);
    fold.variables.arrays.insert(fold.variables.arrays.begin(), output("max", from));
    fold.finish += "; max = " + cast(computed_as(from), from, "a.value");
    return fold;
  }
  }
}

} // namespace ga::array
