#include "array/run/eager.hpp"

#include "array/codegen/render.hpp"
#include "array/run/assign.hpp"
#include "array/run/elementwise.hpp"
#include "array/run/reductions.hpp"
#include "core/memory/transfer.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>
#include <numeric>

namespace ga::array {
namespace {

/// An operation on certain types of operands and output.
struct EagerCall {
  EagerCall(Context &context, Loop resolved, Expression expression)
      : loop(std::move(resolved)), runner(context, std::move(expression)) {}

  Loop loop;
  Elementwise runner;
};

/// The kernel of a graph with one operation, whatever the layouts.
FusedKernel one_operation(const Loop &loop, std::span<const ArrayOrNumber> operands,
                          const Element &stored) {
  FusedKernel kernel;
  Term result{Term::Form::apply, loop.result, {}, 0, &loop};
  for (size_t k = 0; k < operands.size(); ++k) {
    if (const Array *array = std::get_if<Array>(&operands[k])) {
      kernel.terms.push_back({Term::Form::load, array->type, {}, kernel.loads.size()});
      kernel.loads.push_back({k, array->type, {}});
    } else {
      kernel.terms.push_back({Term::Form::scalar, loop.operands[k], {}, kernel.scalars.size()});
      kernel.scalars.push_back(k);
    }
    result.operands.push_back(k);
  }
  kernel.terms.push_back(result);
  kernel.stores.push_back({{operands.size(), stored, {}}, operands.size()});
  return kernel;
}

EagerCall &eager_call(Context &context, const Operation &operation,
                      std::span<const ArrayOrNumber> operands, const std::optional<Array> &out) {
  const std::vector<OperandType> types = operand_types(operands);
  const auto row = static_cast<int>(&operation - operations().data());
  std::array<int, 4> key = {row, out ? out->type.typecode : -1};
  for (size_t k = 0; k < types.size(); ++k) {
    if (types[k].element.typecode >= GA_NBASE) check_number(types[k].element);
    const bool is_repeated = operation.typing == Typing::power && types[k].repeated;
    int &two_operands = key[2 + k / 2];
    two_operands = two_operands << 8 | types[k].element.typecode << 3 | (types[k].weak ? 4 : 0) |
                   (is_repeated ? 2 : 0) | static_cast<int>(operands[k].index());
  }
  return ready_made<EagerCall>(context, key, [&] {
    Loop loop = resolve(operation, types);
    if (out && !casts_within_kind(loop.result, out->type))
      fail(GA_TYPE_ERROR, "{} gives {}, which cannot go in an output of {}", operation.name,
           numpy_name(loop.result), numpy_name(out->type));
    Expression expression =
        expression_of(one_operation(loop, operands, out ? out->type : loop.result));
    return std::make_unique<EagerCall>(context, std::move(loop), std::move(expression));
  });
}

bool has_negative(const Array &integers) {
  if (integers.type.kind != Kind::signed_integer) return false;
  SmallVector<unsigned> axes(integers.layout.rank());
  std::iota(axes.begin(), axes.end(), 0);
  const Array least =
      allocate(integers.context(), element_of(GA_LONG), contiguous({}, 8, Order::c));
  reduce(GA_REDUCE_MIN, least, integers, {axes.data(), axes.size()});
  int64_t value = 0;
  read(&value, *least.buffer, 0, sizeof value);
  return value < 0;
}

void check_output(const Array &out, const Context &context, const Sizes &shape) {
  out.check_writeable("the output");
  out.check_context(context, "the output");
  if (out.layout.shape != shape)
    fail(GA_VALUE_ERROR, "the output has the shape {}, and the result {}",
         describe(out.layout.shape), describe(shape));
}

std::optional<Element> type_of_output(const std::optional<Array> &out) {
  return out ? std::optional(out->type) : std::nullopt;
}

Array delivered(Array result, const std::optional<Array> &out) {
  if (!out || out->type.typecode == result.type.typecode) return result;
  assign(*out, std::move(result));
  return *out;
}

} // namespace

std::vector<OperandType> operand_types(std::span<const ArrayOrNumber> operands) {
  size_t most = 0;
  for (const ArrayOrNumber &operand : operands)
    if (const Array *array = std::get_if<Array>(&operand))
      most = std::max(most, array->layout.count());
  std::vector<OperandType> types;
  types.reserve(operands.size());
  for (const ArrayOrNumber &operand : operands) {
    const Array *array = std::get_if<Array>(&operand);
    types.push_back(
        array ? OperandType{array->type, false,
                            array->layout.rank() == 0 || (array->layout.count() == 1 && most > 1)}
              : std::get<Number>(operand).operand_type());
  }
  return types;
}

Array applied(const Operation &operation, std::span<const ArrayOrNumber> operands,
              const std::optional<Array> &out) {
  check_arity(operation, operands.size());
  std::vector<Array> arrays;
  arrays.reserve(operands.size() + 1);
  arrays.emplace_back();
  Sizes shape = out ? out->layout.shape : Sizes();
  for (const ArrayOrNumber &operand : operands) {
    if (const Array *array = std::get_if<Array>(&operand)) {
      arrays.push_back(*array);
      broadcast_shape(shape, array->layout.shape);
    }
  }
  if (!out && arrays.size() == 1)
    fail(GA_VALUE_ERROR, "{} needs an array among its operands, or as its output", operation.name);
  Context &context = (out && arrays.size() == 1 ? *out : arrays[1]).context();
  check_size(shape, 1);
  if (out) check_output(*out, context, shape);
  std::array<const Layout *, max_arity> models{};
  EagerCall &call = eager_call(context, operation, operands, out);
  for (size_t k = 1; k < arrays.size(); ++k) {
    arrays[k].check_context(context, "an operand");
    broadcast(arrays[k].layout, shape);
    models[k - 1] = &arrays[k].layout;
  }

  const bool is_empty = std::ranges::count(shape, 0) != 0;
  PackedArguments scalars;
  for (size_t k = 0; k < operands.size(); ++k) {
    const bool is_exponent = k == 1 && call.loop.refuses_negative();
    if (const Number *number = std::get_if<Number>(&operands[k])) {
      // NumPy looks at an exponent only when it has an element to raise.
      const ElementBytes bytes = is_exponent && is_empty ? bytes_of(*number, call.loop.operands[k])
                                                         : operand_bytes(call.loop, k, *number);
      scalars.push_back(bytes[0]);
      if (call.loop.operands[k].size > sizeof bytes[0]) scalars.push_back(bytes[1]);
    } else if (is_exponent && !is_empty && has_negative(std::get<Array>(operands[k]))) {
      refuse_negative_power();
    }
  }
  const Element &type = call.loop.result;
  Array result = out ? *out
                     : allocate(context, type,
                                contiguous_like(std::move(shape), type.size,
                                                std::span(models).first(arrays.size() - 1)));
  arrays[0] = result;
  call.runner.run(std::move(arrays), scalars);
  return result;
}

void fill_with_positions(const Array &out) {
  out.check_writeable("the output");
  check_number(out.type);
  ready_made<Elementwise>(out.context(), {out.type.typecode}, [&] {
    const std::string statement = "x = " + cast(element_of(GA_LONG), out.type, "ga_position");
    return std::make_unique<Elementwise>(out.context(),
                                         Expression{{{output("x", out.type)}, {}}, statement});
  }).run({out});
}

Array reduced(int op, const Array &input, std::span<const unsigned> axes, bool keeps_axes,
              const std::optional<Element> &type, const std::optional<Array> &out) {
  const Element total = total_type(op, input.type, type, type_of_output(out));
  check_axes(axes, input.layout.rank());
  Sizes shape;
  for (size_t axis = 0; axis < input.layout.rank(); ++axis) {
    const bool stays = std::ranges::find(axes, axis) == axes.end();
    if (stays || keeps_axes) shape.push_back(stays ? input.layout.shape[axis] : 1);
  }
  if (out) check_output(*out, input.context(), shape);
  Array result = out && out->type.typecode == total.typecode
                     ? *out
                     : allocate(input.context(), total, contiguous(shape, total.size, Order::c));
  reduce(op, result, input, axes);
  return delivered(std::move(result), out);
}

Array accumulated(int op, Array input, std::optional<unsigned> axis,
                  const std::optional<Element> &type, const std::optional<Array> &out) {
  if (op != GA_REDUCE_SUM && op != GA_REDUCE_PROD)
    fail(GA_VALUE_ERROR, "running totals are sums or products; got the reduction {}", op);
  const Element total = total_type(op, input.type, type, type_of_output(out), true);
  const Sizes shape = axis ? input.layout.shape : Sizes{input.layout.count()};
  if (out) check_output(*out, input.context(), shape);
  std::optional<Array> result;
  if (out && out->type.typecode == total.typecode) result = out;
  if (const std::optional<Layout> line =
          axis ? input.layout : reshaped(input.layout, shape, Order::c)) {
    input.layout = *line;
  } else {
    // The copy that flattens it can take the totals too.
    const Array flat =
        allocate(input.context(), total, contiguous(input.layout.shape, total.size, Order::c));
    assign(flat, input);
    input = flat.with(contiguous(shape, total.size, Order::c));
    if (!result) result = input;
  }
  if (!result) result = allocate_in_order_of(input, total);
  (op == GA_REDUCE_SUM ? cumsum : cumprod)(*result, input, axis.value_or(0));
  return delivered(std::move(*result), out);
}

} // namespace ga::array
