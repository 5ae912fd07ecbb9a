#include "api/elemwise_args.hpp"

#include "core/types.hpp"

namespace ga::array {
namespace {

/// Kernels take 4096 bytes of arguments, and each array needs at least 24.
constexpr size_t max_arguments = 128;

void check_name(std::string_view name, std::span<const gpuelemwise_arg> earlier) {
  constexpr std::string_view allowed =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || name.find_first_not_of(allowed) != name.npos || allowed.find(name[0]) < 10)
    fail(GA_VALUE_ERROR, "the name \"{}\" of an argument is not a C identifier", name);
  if (name.starts_with("ga_") || name.starts_with("GA_"))
    fail(GA_VALUE_ERROR, "the name {} begins as the library's own do", name);
  for (const gpuelemwise_arg &other : earlier)
    if (name == other.name) fail(GA_VALUE_ERROR, "two arguments are named {}", name);
}

Variable variable_of(const gpuelemwise_arg &arg, bool as_float) {
  const bool is_scalar = (arg.flags & GE_SCALAR) != 0;
  const int allowed = GE_READ | (is_scalar ? GE_SCALAR : GE_WRITE | GE_RAW);
  if ((arg.flags & ~GE_RAW) == 0 || (arg.flags & ~allowed))
    fail(GA_VALUE_ERROR,
         "the flags of {} are {:#x}; give GE_SCALAR, or either or both of GE_READ and GE_WRITE",
         arg.name, arg.flags);
  const Element type = element_of(arg.typecode);
  if (is_scalar && type_of(arg.typecode).align > sizeof(int64_t))
    fail(GA_UNSUPPORTED_ERROR, "the scalar {} needs an alignment of more than 8 bytes", arg.name);
  return {arg.name,
          type,
          arg.flags != GE_WRITE,
          (arg.flags & GE_WRITE) != 0,
          as_float,
          arg.flags & GE_RAW ? Passed::pointer : Passed::element};
}

} // namespace

Declarations::Declarations(std::span<const gpuelemwise_arg> args, bool halves_as_floats) {
  if (args.size() > max_arguments)
    fail(GA_XLARGE_ERROR, "{} arguments are over the limit of {}", args.size(), max_arguments);
  for (size_t place = 0; place < args.size(); ++place) {
    check_name(required_text(args[place].name, "the name of an argument"), args.first(place));
    places_.push_back(place);
  }
  std::ranges::stable_sort(places_, {}, [&](size_t place) {
    return args[place].flags & GE_SCALAR ? 2 : args[place].flags & GE_WRITE ? 0 : 1;
  });
  for (const size_t place : places_)
    (args[place].flags & GE_SCALAR ? variables_.scalars : variables_.arrays)
        .push_back(variable_of(args[place], halves_as_floats));
  if (variables_.arrays.empty()) fail(GA_VALUE_ERROR, "no argument is an array");
  if (std::ranges::count(variables_.arrays, Passed::element, &Variable::as) == 0)
    fail(GA_VALUE_ERROR, "every array is GE_RAW, so none gives the operation its shape");
}

std::vector<Array> Declarations::arrays(void **args, const Context &context,
                                        bool makes_outputs) const {
  required(args, "args");
  std::vector<Array> arrays(variables_.arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) {
    const Variable &variable = variables_.arrays[k];
    const GpuArray *given = array_in(args, k);
    if (makes_outputs && !variable.reads && given && !given->data) continue;
    arrays[k] = unwrap(given, variable.name.c_str());
    arrays[k].check_context(context, variable.name);
    if (variable.writes) arrays[k].check_writeable(variable.name);
    if (variable.as == Passed::pointer && !arrays[k].layout.is_contiguous(Order::c))
      fail(GA_VALUE_ERROR, "{} is indexed freely, so it must be contiguous in C order",
           variable.name);
    if (arrays[k].type.typecode != variable.type.typecode)
      fail(GA_VALUE_ERROR, "{} is declared as {}, but the array holds {}", variable.name,
           variable.type.name, arrays[k].type.name);
  }
  return arrays;
}

PackedArguments Declarations::scalars(void **args) const {
  PackedArguments words;
  size_t k = variables_.arrays.size();
  for (const Variable &scalar : variables_.scalars) {
    const char &value =
        required(static_cast<const char *>(args[places_[k++]]), scalar.name.c_str());
    const size_t start = words.size();
    words.resize(start + divide_up(scalar.type.size, sizeof(int64_t)));
    std::memcpy(&words[start], &value, scalar.type.size);
  }
  return words;
}

Sizes Declarations::common_shape(std::span<const Array> arrays, size_t first) const {
  Sizes shape;
  for (size_t k = first; k < arrays.size(); ++k)
    if (arrays[k].buffer && variables_.arrays[k].as == Passed::element)
      broadcast_shape(shape, arrays[k].layout.shape);
  check_size(shape, 1);
  return shape;
}

} // namespace ga::array
