#include "array/run/reductions.hpp"

#include "array/codegen/folds.hpp"
#include "array/run/fold_runner.hpp"

#include <gpuarray/reduction.h>

namespace ga::array {
namespace {

FoldRunner &runner_for(int op, const Array &output, const Array &input) {
  output.check_writeable("the output");
  input.check_context(output.context(), "the input");
  Context &context = output.context();
  return ready_made<FoldRunner>(context, {op, input.type.typecode, output.type.typecode}, [&] {
    return std::make_unique<FoldRunner>(context, fold_for(op, input.type, output.type));
  });
}

/// Refuses a search among no elements, or among more than `positions` can count.
void check_search(const Array &input, std::span<const unsigned> axes, const Element *positions) {
  check_axes(axes, input.layout.rank());
  size_t count = 1;
  for (const unsigned axis : axes) count *= input.layout.shape[axis];
  if (count == 0)
    fail(GA_VALUE_ERROR, "there is no least or greatest element along an empty axis of {}",
         describe(input.layout.shape));
  if (!positions || positions->size == 8) return;
  if ((count - 1) >> (8 * positions->size - (positions->kind == Kind::signed_integer ? 1 : 0)) != 0)
    fail(GA_VALUE_ERROR, "positions up to {} do not fit in {}", count - 1, positions->name);
}

} // namespace

void reduce(int op, const Array &output, const Array &input, std::span<const unsigned> axes) {
  if (op < GA_REDUCE_SUM || op > GA_REDUCE_MEAN) fail(GA_VALUE_ERROR, "unknown reduction {}", op);
  FoldRunner &runner = runner_for(op, output, input);
  if (op == GA_REDUCE_MIN || op == GA_REDUCE_MAX) check_search(input, axes, nullptr);
  if (op == GA_REDUCE_ARGMIN || op == GA_REDUCE_ARGMAX) check_search(input, axes, &output.type);
  runner.reduce({output, input}, axes);
}

void max_and_argmax(const Array &max, const Array &argmax, const Array &input,
                    std::span<const unsigned> axes) {
  max.check_writeable("the output");
  max.check_context(input.context(), "the output");
  if (max.type.typecode != input.type.typecode)
    fail(GA_VALUE_ERROR, "the maximum of {} cannot go in {}", input.type.name, max.type.name);
  FoldRunner &runner = runner_for(max_with_argmax, argmax, input);
  check_search(input, axes, &argmax.type);
  runner.reduce({max, argmax, input}, axes);
}

void cumsum(const Array &output, const Array &input, unsigned axis) {
  runner_for(running_sum, output, input).scan(output, input, axis);
}

void cumprod(const Array &output, const Array &input, unsigned axis) {
  runner_for(running_product, output, input).scan(output, input, axis);
}

} // namespace ga::array
