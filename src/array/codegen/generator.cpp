#include "array/codegen/generator.hpp"

#include "array/codegen/device_code.hpp"
#include "core/error.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga::array {
namespace {

class Text {
public:
  template <class... Args>
  void line(fmt::format_string<const Args &...> pattern, const Args &...args) {
    text_ += vformatted(pattern, fmt::make_format_args(args...));
    text_ += '\n';
  }
  void define(std::string_view name, size_t value) { line("#define {} {}", name, value); }

  /// The compiler's messages then count lines from the start of `text`.
  void include(std::string_view name, std::string_view text) {
    line("#line 1 \"{}\"\n{}\n\n#line 1 \"generated\"", name, text);
  }
  void include(std::string_view name) { include(name, device_code(name)); }

  /// Defines a macro that applies X to each number below `count` that is `chosen`.
  template <class Chosen>
  void define_list(std::string_view name, size_t count, Chosen chosen) {
    std::string items;
    for (size_t k = 0; k < count; ++k)
      if (chosen(k)) items += formatted(" X({})", k);
    line("#define {}(X){}", name, items);
  }

  const std::string &str() const { return text_; }

private:
  std::string text_;
};

/// The type of a variable that holds an element. C's bool makes any nonzero value true.
std::string variable_type(const Element &type, bool as_float) {
  return type.kind == Kind::boolean ? "bool" : (as_float ? computed_as(type) : type).name;
}

/// A device function whose body is the user's, and sees the variables under the user's names.
class Function {
public:
  Function(const char *result, const char *name) : result_(result), name_(name) {}

  void take(const std::string &parameter, const std::string &argument = {}) {
    parameters_ += (parameters_.empty() ? "" : ", ") + parameter;
    arguments_ += (arguments_.empty() ? "" : ", ") + argument;
  }

  void take_operand(const Variable &variable, size_t k, const std::string &argument) {
    if (variable.as == Passed::pointer)
      return take(formatted("GLOBAL_MEM GA_CONST{0} ga_type{0} *{1}", k, variable.name),
                  formatted("array{}", k));
    if (variable.as == Passed::position)
      return take("const ga_ssize " + variable.name, formatted("GA_POSITION(V, {})", k));
    const bool converts = variable.as_float && variable.type.is_half();
    const Element held = converts ? computed_as(variable.type) : variable.type;
    const std::string stored = formatted("{}ga_operand{}", variable.writes ? "*" : "", k);
    take(formatted("ga_type{} {}", k, stored), (variable.writes ? "&" : "") + argument);
    std::string start =
        variable.type.kind == Kind::other || (variable.type.is_half() && !converts) ? "" : " = 0";
    if (variable.reads) start = " = " + cast(variable.type, held, stored);
    before_.line("{} {}{};", variable_type(variable.type, variable.as_float), variable.name, start);
    if (variable.writes)
      after_.line("GA_PUT{}({}, ({}))", k, stored, cast(held, variable.type, variable.name));
  }

  /// Those that are `chosen`. An array is the argument V(k).
  template <class Chosen>
  void take_operands(const Variables &variables, Chosen chosen) {
    size_t k = 0;
    for (const Variable &array : variables.arrays) {
      if (chosen(array, true)) take_operand(array, k, formatted("V({})", k));
      ++k;
    }
    for (const Variable &scalar : variables.scalars) {
      if (chosen(scalar, false)) take_operand(scalar, k, formatted("plan.scalar{}.value", k));
      ++k;
    }
  }

  std::string call() const { return formatted("{}({})", name_, arguments_); }

  void define(Text &declarations, Text &definitions, const char *label, const std::string &opening,
              const std::string &body, const char *closing) const {
    const std::string head = formatted("GA_INLINE {} {}({})", result_, name_,
                                       parameters_.empty() ? "void" : parameters_);
    declarations.line("{};", head);
    definitions.line("{} {{\n{}{{ {}", head, before_.str(), opening);
    // A return among the user's statements must not skip the stores that follow them.
    const bool is_statements = std::string_view(result_) == "void";
    if (is_statements) definitions.line("#define return goto ga_done");
    definitions.line("#line 1 \"{}\"\n{}\n{}; }}\n#line 1 \"generated\"", label, body, closing);
    if (is_statements) definitions.line("#undef return\ngoto ga_done;\nga_done:;");
    definitions.line("{}}}", after_.str());
  }

private:
  const char *result_;
  const char *name_;
  std::string parameters_;
  std::string arguments_;
  Text before_;
  Text after_;
};

const char *route_name(Route route, size_t bytes) {
  switch (route) {
  case Route::whole: return bytes == pack_bytes ? "WORDS" : "WHOLE";
  case Route::shifted: return "SHIFTED";
  case Route::same: return "SAME";
  default: return "EACH";
  }
}

const char *put_name(const Element &type) {
  if (type.is_half()) return "HALF";
  if (type.name == std::string_view("ga_candidate")) return "CANDIDATE";
  const bool is_struct = type.kind == Kind::other && element_type(type.typecode) == type.typecode;
  return is_struct ? "STRUCT" : "NUMBER";
}

/// What device/operands.cluda asks for.
void define_operands(Text &text, const Variables &variables, const std::vector<Route> &routes,
                     size_t width) {
  const auto &arrays = variables.arrays;
  const size_t count = arrays.size() + variables.scalars.size();
  for (size_t k = 0; k < count; ++k) {
    const Variable &variable = k < arrays.size() ? arrays[k] : variables.scalars[k - arrays.size()];
    text.line("typedef {} ga_type{};", variable.type.name, k);
    text.line("#define GA_PUT{} GA_PUT_{}", k, put_name(variable.type));
  }
  for (size_t k = 0; k < arrays.size(); ++k) {
    const Route way = k < routes.size() ? routes[k] : Route::each;
    const size_t bytes = way == Route::whole ? width * arrays[k].type.size : 1;
    text.line("typedef {} ga_whole{};", bits_of_size(bytes < pack_bytes ? bytes : 1).name, k);
    text.line("#define GA_CONST{} {}", k, arrays[k].writes ? "" : "const");
    text.line("#define GA_LOAD{0} GA_LOAD_{1}\n#define GA_STORE{0} GA_STORE_{1}", k,
              route_name(way, bytes));
  }
  text.define_list("GA_ARRAYS", arrays.size(), [](size_t) { return true; });
  text.define_list("GA_INPUTS", arrays.size(), [&](size_t k) { return arrays[k].is_loaded(); });
  text.define_list("GA_OUTPUTS", arrays.size(), [&](size_t k) { return arrays[k].is_stored(); });
  text.define_list("GA_SCALARS", count, [&](size_t k) { return k >= arrays.size(); });
  text.define("GA_WIDTH", width);
  text.include("operands");
}

/// 0 with a scalar of a registered type, whose size only the compiler knows.
size_t plan_size(size_t fields, size_t operands, size_t axes, std::span<const Variable> scalars) {
  size_t words = operands + fields + axes * (axis_fields + operands);
  for (const Variable &scalar : scalars) {
    if (scalar.type.kind == Kind::other) return 0;
    words += divide_up(scalar.type.size, sizeof(int64_t));
  }
  return words * sizeof(int64_t);
}

void include_complex(Text &text, const char *type, const char *part, char letter) {
  text.line("#define GA_Z {}\n#define GA_R {}", type, part);
  text.line("#define GA_Z_MULTIPLY __mul{0}c3\n#define GA_Z_DIVIDE __div{0}c3", letter);
  text.include("complex");
  text.line("#undef GA_Z\n#undef GA_R\n#undef GA_Z_MULTIPLY\n#undef GA_Z_DIVIDE");
}

/// `body` after all that every kernel begins with.
std::string with_prelude(const std::string &body, size_t operands, bool narrow,
                         const Machine &machine, std::span<const size_t> twins = {}) {
  Text text;
  text.line("#include \"cluda.h\"");
  text.define("GA_DOUBLES", machine.doubles);
  text.define("GA_NARROW", narrow);
  text.define("GA_OPERANDS", operands);
  text.include("numbers");
  const auto mentions = [&](const char *word) { return body.find(word) != std::string::npos; };
  if (mentions("ga_cfloat") || mentions("ga_cdouble") || mentions("ga_complex")) {
    include_complex(text, "ga_cfloat", "float", 's');
    if (machine.doubles) include_complex(text, "ga_cdouble", "double", 'd');
  }
  if (mentions("ga_exp(") || mentions("ga_log(") || mentions("ga_tanh(")) {
    if (machine.cpu)
      text.include("cpu_math");
    else
      text.line("#define ga_exp exp\n#define ga_log log\n#define ga_tanh tanh");
  }
  std::string choices;
  for (size_t k = 0; k < twins.size(); ++k)
    if (twins[k] != k) choices += formatted("(k) == {} ? {} : ", k, twins[k]);
  text.line("#define GA_TWIN(k) ({}(k))", choices);
  text.include("walk");
  return text.str() + body;
}

std::vector<Element> types_of(const Variables &variables) {
  std::vector<Element> types;
  for (const auto *list : {&variables.arrays, &variables.scalars})
    for (const Variable &variable : *list) types.push_back(variable.type);
  return types;
}

int flags_for(const std::vector<Element> &types) {
  int flags = 0;
  for (const Element &type : types) flags |= flags_for_type(type.typecode);
  return flags;
}

/// The preamble follows the kernel, which its macros then cannot touch, unless it has the types.
std::string around(const Text &kernel, const std::string &preamble, const Text &functions,
                   const std::vector<Element> &types) {
  Text users;
  users.include("preamble", preamble);
  const bool first = std::ranges::find(types, Kind::other, &Element::kind) != types.end();
  return (first ? users.str() + kernel.str() : kernel.str() + users.str()) + functions.str();
}

/// What comes before an expression, and a closing bracket, to return it as a total.
std::string returning(const Element &total) {
  return total.kind == Kind::other ? "return ("
                                   : formatted("return ({})(", variable_type(total, false));
}

/// The functions of fold `k` that device/rows.cluda asks for.
void define_row_fold(Text &text, const Fold &fold, size_t k) {
  // Each search has its own copy of device/extremum.cluda.
  const auto names = {"ga_candidate", "ga_candidate_at", "ga_displaces",
                      "ga_choose",    "ga_best",         "ga_best_in_order"};
  if (!fold.preamble.empty()) {
    for (const char *name : names) text.line("#define {0} {0}{1}", name, k);
    text.line("{}", fold.preamble);
  }
  const std::string giving = returning(fold.total);
  const std::string &in_order =
      fold.combine_in_order.empty() ? fold.combine : fold.combine_in_order;
  const auto type = [&](size_t array) {
    return variable_type(fold.variables.arrays[array].type, false);
  };
  text.line("typedef {} ga_total{};", fold.total.name, k);
  text.line("#define GA_PUT_TOTAL{} GA_PUT_{}", k,
            fold.total.kind == Kind::other ? "STRUCT" : "NUMBER");
  text.line("GA_INLINE ga_total{0} ga_identity{0}(void) {{ {1}{2}); }}", k, giving, fold.identity);
  text.line("GA_INLINE ga_total{0} ga_map{0}({3} x, ga_offset ga_position) {{ {1}{2}); }}", k,
            giving, fold.map, type(1));
  for (const auto &[name, body] : {std::pair("combine", fold.combine), {"extend", in_order}})
    text.line("GA_INLINE ga_total{0} ga_{3}{0}(ga_total{0} a, ga_total{0} b) {{ {1}{2}); }}", k,
              giving, body, name);
  text.line("GA_INLINE {1} ga_finish{0}(ga_total{0} a, ga_offset ga_count) {{\n"
            "  {1} out;\n  {2};\n  return out;\n}}",
            k, type(0), fold.finish);
  if (fold.preamble.empty()) return;
  for (const char *name : names) text.line("#undef {}", name);
  for (const char *name : {"GA_VALUE_TYPE", "GA_VALUE_SIZE", "GA_BEATS"})
    text.line("#undef {}", name);
}

std::string as_one_macro(std::string_view lines) {
  std::string macro;
  for (const char c : lines) macro += c == '\n' ? " \\\n" : std::string(1, c);
  return macro + "\n";
}

} // namespace

KernelSource elementwise_source(const Expression &expression, const ElementwiseVariant &variant,
                                const Machine &machine) {
  const auto &arrays = expression.variables.arrays;
  Text kernel;
  Text functions;
  define_operands(kernel, expression.variables, variant.routes, variant.width);
  Function apply("void", "ga_apply");
  apply.take_operands(expression.variables, [](const Variable &, bool) { return true; });
  apply.define(kernel, functions, "expression", "", expression.statements, "");
  kernel.line("#define GA_APPLY(V) {}", apply.call());
  kernel.define("GA_RANK", variant.rank);
  kernel.define("GA_STEPS", variant.steps);
  const size_t plan_bytes =
      plan_size(ElementwisePlan::fields, arrays.size(), variant.rank, expression.variables.scalars);
  kernel.include("elementwise");

  switch (variant.method) {
  case Method::wide:
    kernel.define("GA_RAGGED", variant.ragged);
    kernel.include("elementwise_wide");
    break;
  case Method::tiled: {
    const auto transposed = [&](size_t k) { return variant.routes[k] == Route::transposed; };
    kernel.define("GA_BLOCK", variant.width * variant.width / variant.steps);
    kernel.define("GA_TILE", variant.width);
    kernel.define("GA_SKEW", variant.skew);
    kernel.define_list("GA_TRANSPOSED", arrays.size(), transposed);
    kernel.define_list("GA_STRAIGHT", arrays.size(),
                       [&](size_t k) { return arrays[k].is_loaded() && !transposed(k); });
    kernel.include("elementwise_tiled");
    break;
  }
  case Method::stencil:
    for (size_t k = 0; k < arrays.size(); ++k) {
      const auto &[anchor, across, ahead] = variant.neighbours[k];
      kernel.line(
          "#define GA_ANCHOR{0} first{1}\n#define GA_ACROSS{0} ({2})\n#define GA_AHEAD{0} ({3})", k,
          anchor, across, ahead);
    }
    kernel.include("elementwise_stencil");
    break;
  case Method::strided: kernel.include("elementwise_strided"); break;
  case Method::looped: kernel.include("elementwise_looped"); break;
  }
  const std::vector<Element> types = types_of(expression.variables);
  const std::string body = around(kernel, expression.preamble, functions, types);
  return {with_prelude(body, arrays.size(), variant.narrow, machine, variant.twins), "elementwise",
          flags_for(types), plan_bytes};
}

KernelSource fold_source(const Fold &fold, const FoldVariant &variant, const Machine &machine) {
  Text kernel;
  Text functions;
  kernel.line("typedef {} ga_total;", fold.total.name);
  kernel.line("#define GA_PUT_TOTAL GA_PUT_{}", put_name(fold.total));
  define_operands(kernel, fold.variables, variant.routes, variant.width);
  const std::string giving = returning(fold.total);

  Function("ga_total", "ga_identity")
      .define(kernel, functions, "identity", giving, fold.identity, ")");

  const bool in_order = variant.in_order && !fold.combine_in_order.empty();
  for (const bool batch : {false, true}) {
    Function combine("ga_total", batch ? "ga_combine_in_batch" : "ga_combine");
    combine.take("ga_total a, ga_total b");
    const std::string &body = !batch     ? fold.combine
                              : in_order ? fold.combine_in_order
                                         : "ga_combine(a, b)";
    combine.define(kernel, functions, "combine", giving, body, ")");
  }

  Function map("ga_total", "ga_map");
  map.take_operands(fold.variables,
                    [](const Variable &variable, bool) { return !variable.writes; });
  map.take("ga_ssize ga_position", "(ga_index)(position)");
  map.define(kernel, functions, "map", fold.before_map + giving, fold.map, ")");
  kernel.line("#define GA_MAP(V, position) {}", map.call());

  Function finish("void", "ga_finish");
  finish.take_operands(fold.variables, [](const Variable &variable, bool is_array) {
    return is_array ? variable.writes : variable.name != "a";
  });
  finish.take("ga_total a, ga_ssize ga_count", "total, plan.count");
  finish.define(kernel, functions, "finish", "", fold.finish, "");
  kernel.line("#define GA_FINISH(V, total) {}", finish.call());

  kernel.define("GA_KEPT_RANK", variant.kept_rank);
  kernel.define("GA_FOLDED_RANK", variant.folded_rank);
  kernel.define("GA_ACROSS", variant.across);
  kernel.define("GA_CHAINED", variant.chained);
  kernel.define("GA_RAGGED", variant.ragged);
  kernel.line("#define GA_ROW line{}", fold.variables.output_count());
  kernel.define("GA_TEAMS", variant.teams);
  kernel.define("GA_BLOCK", variant.block);
  kernel.define("GA_STEPS", variant.steps);
  kernel.define("GA_LINES", variant.lines_per_thread);
  const char *name = variant.scan                   ? "scan"
                     : variant.lines_per_thread > 1 ? "reduce_short"
                                                    : "reduce";
  const size_t operands = fold.variables.arrays.size() + 2;
  const size_t plan_bytes = plan_size(
      FoldPlan::fields, operands, variant.kept_rank + variant.folded_rank, fold.variables.scalars);
  kernel.include("fold");
  if (variant.chained) kernel.include("look_back");
  kernel.include(name);

  std::vector<Element> types = types_of(fold.variables);
  types.push_back(fold.total);
  const std::string body = around(kernel, fold.preamble, functions, types);
  return {with_prelude(body, operands, variant.narrow, machine), name, flags_for(types),
          plan_bytes};
}

KernelSource rows_source(const RowWork &work, const RowsVariant &variant, const Machine &machine) {
  const size_t arrays = work.variables.arrays.size();
  std::vector<Element> types = types_of(work.variables);
  Text kernel;
  kernel.line("{}", work.preamble);
  define_operands(kernel, work.variables, variant.routes, variant.width);
  for (size_t k = 0; k < work.folds.size(); ++k) {
    define_row_fold(kernel, work.folds[k], k);
    types.push_back(work.folds[k].total);
  }
  kernel.define_list("GA_TOTALS", work.folds.size(), [](size_t) { return true; });
  // The stride of a contiguous array is a constant, which makes its offsets constants too.
  for (size_t k = 0; k < arrays; ++k)
    kernel.line("#define GA_PACE{} {}", k,
                variant.routes[k] == Route::whole ? "1" : formatted("GA_STRIDE(plan.row, {})", k));
  kernel.define("GA_KEPT_RANK", variant.kept_rank);
  kernel.define("GA_IN_ORDER", variant.in_order);
  kernel.define("GA_RESIDENT", variant.resident);
  kernel.define("GA_ONE_THREAD", variant.block == 1);
  kernel.define("GA_BLOCK", variant.block);
  kernel.define("GA_STEPS", variant.steps);
  const size_t plan_bytes =
      plan_size(RowsPlan::fields, arrays + 2, variant.kept_rank + 1, work.variables.scalars);
  kernel.include("rows");
  kernel.include(variant.teams ? "rows_team" : "rows_serial");

  Text body;
  std::vector<bool> held(arrays);
  for (size_t k = 0; k < work.passes.size(); ++k) {
    const RowWork::Pass &pass = work.passes[k];
    const auto listed = [](const std::vector<size_t> &list) {
      return [&](size_t item) { return std::ranges::find(list, item) != list.end(); };
    };
    body.line("{}", pass.before);
    if (pass.totals.empty() && pass.writes.empty()) continue;
    kernel.define_list(formatted("GA_READS{}", k), arrays,
                       [&](size_t array) { return listed(pass.reads)(array) && !held[array]; });
    for (const size_t array : pass.reads) held[array] = variant.resident;
    const bool writes = pass.totals.empty();
    kernel.define_list(formatted("GA_RESULTS{}", k), writes ? arrays : work.folds.size(),
                       listed(writes ? pass.writes : pass.totals));
    kernel.line("#define GA_EACH{} \\\n{}", k, as_one_macro(pass.each));
    body.line("GA_{0}_PASS(GA_READS{1}, GA_RESULTS{1}, GA_EACH{1})",
              writes ? "WRITING" : "REDUCING", k);
  }
  // A kernel that a macro declares would take a second build, to learn its parameters.
  kernel.line("KERNEL void rows(const ga_plan plan GA_ARRAYS(GA_PARAMETER)) {{");
  kernel.line("GA_DECLARE_SHARED\nGA_FOR_MY_ROWS {{\nGA_FIND_ROW\n{}}}\n}}", body.str());
  return {with_prelude(kernel.str(), arrays + 2, variant.narrow, machine), "rows", flags_for(types),
          plan_bytes};
}

std::string prelude(size_t operands, bool narrow, const Machine &machine) {
  return with_prelude("", operands, narrow, machine);
}

std::string extremum_preamble(const Element &value, bool greatest) {
  Text text;
  text.line("#define GA_VALUE_TYPE {}", value.name);
  text.define("GA_VALUE_SIZE", value.size);
  if (value.kind == Kind::complex)
    text.line("#define GA_BEATS(a, b) (ga_cless({}) || a != a)", greatest ? "b, a" : "a, b");
  else
    text.line("#define GA_BEATS(a, b) !(a {} b)", greatest ? "<=" : ">=");
  text.include("extremum");
  return text.str();
}

} // namespace ga::array
