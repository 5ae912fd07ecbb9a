#include "array/ops/formulas.hpp"

#include "core/error.hpp"

#include <gpuarray/types.h>

namespace ga::array {
namespace {

constexpr std::string_view integer_helpers =
#include "formulas_integer.cluda.inc"
    ;
constexpr std::string_view real_helpers =
#include "formulas_real.cluda.inc"
    ;
constexpr std::string_view complex_helpers =
#include "formulas_complex.cluda.inc"
    ;

/// Each type has its own copy of the helpers, and OpenCL C has no templates.
std::string with_own_helpers(std::string_view code, const Element &type) {
  const std::string prefix = formatted("ga_np_{}_", numpy_name(type));
  std::string text;
  for (size_t at = 0; (at = code.find("np_")) != std::string_view::npos; code.remove_prefix(at + 3))
    text.append(code.substr(0, at)).append(prefix);
  return text.append(code);
}

} // namespace

std::string held_type(const Element &type) {
  return type.kind == Kind::boolean ? "bool" : computed_as(type).name;
}

std::string rounded(const Element &type, const std::string &value) {
  const Element held = computed_as(type);
  return cast(type, held, cast(held, type, value));
}

std::string converted(const Element &from, const Element &to, const std::string &value) {
  if (from.typecode == to.typecode) return value;
  const Element held = computed_as(to);
  return cast(to, held, cast(computed_as(from), to, value));
}

void Formulas::define(const Element &type, std::string_view code) {
  preamble_ +=
      formatted("#define T {}\n#define U {}\n#define R {}\n"
                "#define GA_T_SIGNED {}\n#define GA_HALF_DIGITS {}\n{}\n"
                "#undef T\n#undef U\n#undef R\n#undef GA_T_SIGNED\n#undef GA_HALF_DIGITS\n",
                held_type(type), type.size == 8 ? "ga_ulong" : "ga_uint", held_type(part_of(type)),
                type.kind == Kind::signed_integer ? 1 : 0,
                type.typecode == GA_HALF ? 11
                : type.is_half()         ? 8
                                         : 0,
                with_own_helpers(code, type));
}

std::string Formulas::call(const Loop &loop, std::span<const std::string> operands) {
  const Element &type = loop.operands[operands.size() - 1];
  if (loop.code.find("np_") != std::string::npos && defined_.emplace(type.name).second) {
    define(type, type.kind == Kind::complex ? complex_helpers
                 : type.kind == Kind::real  ? real_helpers
                                            : integer_helpers);
  }
  std::string name = formatted("ga_{}", loop.operation->name);
  std::string parameters;
  std::string arguments;
  for (size_t k = 0; k < operands.size(); ++k) {
    const char *comma = k == 0 ? "" : ", ";
    name += formatted("_{}", numpy_name(loop.operands[k]));
    parameters += formatted("{}{} {}", comma, held_type(loop.operands[k]), "abcd"[k]);
    arguments += comma + operands[k];
  }
  // A power has two formulas for the same types.
  if (loop.operation->typing == Typing::power && loop.code.starts_with("b ==")) name += "_repeated";
  if (defined_.insert(name).second) {
    define(type, formatted("GA_INLINE {0} {1}({2}) {{ return ({0})({3}); }}",
                           held_type(loop.result), name, parameters, loop.code));
  }
  return formatted("{}({})", name, arguments);
}

} // namespace ga::array
