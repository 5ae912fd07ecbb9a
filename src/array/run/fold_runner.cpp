#include "array/run/fold_runner.hpp"

#include "array/run/stand_ins.hpp"
#include "core/memory/copy.hpp"

#include <algorithm>

namespace ga::array {
namespace {

bool contains(std::span<const unsigned> axes, size_t axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

/// An output's layout over the whole shape, where it stays still along the reduced axes.
Layout spread(Layout layout, const Sizes &shape, std::span<const unsigned> axes,
              const std::string &name) {
  Sizes without;
  Sizes with_ones = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (contains(axes, axis))
      with_ones[axis] = 1;
    else
      without.push_back(shape[axis]);
  }
  if (layout.shape != without && layout.shape != with_ones)
    fail(GA_VALUE_ERROR, "{} has the shape {}, but the reduction gives {}", name,
         describe(layout.shape), describe(without));
  layout = *reshaped(layout, with_ones, Order::c);
  broadcast(layout, shape);
  return layout;
}

} // namespace

FoldRunner::FoldRunner(Context &context, Fold fold)
    : context_(&context), machine_(machine_of(context)), fold_(std::move(fold)) {}

std::vector<Operand> FoldRunner::operands_for(const Work &work) const {
  return operands_of(variables_of(fold_, work.pass).arrays, work.buffers);
}

GeneratedKernel &FoldRunner::kernel_for(FoldPass pass, const FoldVariant &variant) {
  // A fold whose own arrays hold plain totals needs no further builds for its later passes.
  if (const auto &arrays = variables().arrays; arrays.size() == 2 && !fold_.total.is_half()) {
    const auto holds_totals = [&](size_t k) {
      return arrays[k].type.typecode == fold_.total.typecode;
    };
    if (holds_totals(1) && fold_.map == arrays[1].name) pass.from_totals = false;
    if (holds_totals(0) && fold_.finish == arrays[0].name + " = a") pass.to_totals = false;
  }
  return kernels_.get({pass, variant}, [&] {
    return std::make_unique<GeneratedKernel>(*context_,
                                             fold_source(fold_of(fold_, pass), variant, machine_));
  });
}

void FoldRunner::prepare() {
  const std::vector<Operand> operands = operands_of(variables().arrays, {});
  const FoldSpace space{Starts(operands.size() + 2), {}, {}};
  kernel_for({}, plan_reduction(space, operands, fold_.total.size, machine_).variant);
}

std::pair<FoldPlan, GeneratedKernel *> FoldRunner::plan_for(const Work &work,
                                                            decltype(&plan_scan) planner) {
  return plan_that_fits(
      machine_,
      [&](const Machine &machine) {
        FoldPlan plan = planner(work.space, operands_for(work), fold_.total.size, machine);
        plan.variant.narrow &= work.may_narrow;
        return plan;
      },
      [&](const FoldPlan &plan) -> auto & { return kernel_for(work.pass, plan.variant); });
}

void FoldRunner::launch(const Work &work, const FoldPlan &plan, GeneratedKernel &kernel,
                        Buffer &totals) {
  PackedArguments words = plan.words(operands_for(work), work.count);
  words.insert(words.end(), work.scalars.begin(), work.scalars.end());
  std::vector<Buffer *> buffers = work.buffers;
  buffers.push_back(&totals);
  kernel.launch(plan.threads(), plan.variant.block, words, buffers);
}

void FoldRunner::reduce(const Work &work) {
  const auto [plan, kernel] = plan_for(work, plan_reduction);
  if (plan.spans() == 1) return launch(work, plan, *kernel, *work.buffers.front());

  const Ref<Buffer> totals =
      Buffer::allocate(*context_, plan.results() * plan.spans() * fold_.total.size);
  launch(work, plan, *kernel, *totals);

  Work next{{true, work.pass.to_totals}, {}, {}, work.count, work.scalars, plan.variant.narrow};
  const size_t outputs = work.pass.to_totals ? 1 : variables().output_count();
  next.buffers.assign(work.buffers.data(), work.buffers.data() + outputs);
  next.buffers.push_back(totals.get());
  next.space = over_totals(plan, outputs);
  reduce(next);
}

void FoldRunner::scan(const Work &work) {
  const auto [plan, kernel] = plan_for(work, plan_scan);
  if (plan.spans() == 1) return launch(work, plan, *kernel, *work.buffers.back());

  if (plan.variant.chained) {
    const Ref<Buffer> notes = Buffer::allocate(*context_, plan.note_bytes(fold_.total.size));
    fill(*notes, 0, notes->size(), 0);
    return launch(work, plan, *kernel, *notes);
  }

  // No span comes after the last, so its total is not needed.
  FoldSpace spans = plan.space;
  spans.starts[spans.spans_operand()] = 0;
  spans.folded[0].size = plan.span;
  Axis &each_span = spans.kept.back();
  each_span.size -= 1;
  each_span.strides[1] = spans.folded[0].strides[1] * static_cast<int64_t>(plan.span);

  const Ref<Buffer> totals =
      Buffer::allocate(*context_, element_count(spans.kept) * fold_.total.size);
  const size_t operand = spans.spans_operand();
  reduce({{work.pass.from_totals, true},
          with_operands(spans, {operand, 1}),
          {totals.get(), work.buffers[1]}});
  scan({{true, true},
        with_operands(over_spans(spans), {operand, operand}),
        {totals.get(), totals.get()}});
  launch(work, plan, *kernel, *totals);
}

void FoldRunner::reduce(std::vector<Array> arrays, std::span<const unsigned> axes,
                        const PackedArguments &scalars) {
  const Sizes shape = arrays.back().layout.shape;
  check_axes(axes, shape.size());
  const auto spread_output = [&](size_t k) {
    return spread(arrays[k].layout, shape, axes, variables().arrays[k].name);
  };
  const size_t outputs = variables().output_count();
  for (size_t k = 0; k < outputs; ++k) spread_output(k);
  if (arrays[0].layout.count() == 0) return;

  const StandIns stand_ins(arrays, variables().arrays, false);
  for (size_t k = 0; k < outputs; ++k) arrays[k].layout = spread_output(k);
  const FoldSpace space = space_of(layouts_of(arrays), axes, fold_.has_positions());
  reduce({{}, space, buffers_of(arrays), element_count(space.folded), scalars});
  stand_ins.write_back();
}

void FoldRunner::scan(Array output, Array input, unsigned axis) {
  check_axes({&axis, 1}, input.layout.rank());
  if (output.layout.shape != input.layout.shape)
    fail(GA_VALUE_ERROR, "the output has the shape {}, and the input {}",
         describe(output.layout.shape), describe(input.layout.shape));
  if (input.layout.count() == 0) return;
  Array arrays[] = {std::move(output), std::move(input)};
  const StandIns stand_ins(arrays, variables().arrays, true);
  scan({{}, space_of(layouts_of(arrays), {&axis, 1}, false), buffers_of(arrays)});
  stand_ins.write_back();
}

} // namespace ga::array
