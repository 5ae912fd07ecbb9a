#include "array/codegen/launches.hpp"

#include "array/codegen/fold_passes.hpp"
#include "array/codegen/render.hpp"
#include "core/error.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>

namespace ga::array {
namespace {

/// In the order of gpureduce_op.
constexpr const char *reduction_names[] = {"sum",    "prod", "max", "min", "argmin",
                                           "argmax", "any",  "all", "mean"};

bool finds_position(const Term &term) {
  return term.reduction == GA_REDUCE_ARGMIN || term.reduction == GA_REDUCE_ARGMAX;
}

/// No less than the size of all its running totals.
size_t total_bytes_of(const FusedKernel &kernel) {
  size_t bytes = 0;
  for (const Term &term : kernel.terms) {
    if (term.form != Term::Form::reduce) continue;
    const size_t size =
        std::max<size_t>({term.type.size, kernel.terms[term.operands[0]].type.size, 4});
    bytes += finds_position(term) ? 2 * std::max<size_t>(size, 8) : size;
  }
  return std::max<size_t>(bytes, 1);
}

std::string summary_of(const FusedKernel &kernel, const std::string &method) {
  std::string work;
  for (const Term &term : kernel.terms) {
    if (term.form == Term::Form::apply) work += formatted(" {}", term.loop->operation->name);
    if (term.form == Term::Form::reduce) work += formatted(" {}", reduction_names[term.reduction]);
  }
  return formatted("{}, over {}; loads {}, stores {}:{}", method, describe(kernel.shape),
                   kernel.loads.size(), kernel.stores.size(), work.empty() ? " copy" : work);
}

std::string method_of(const RowsPlan &plan) {
  if (!plan.variant.teams) return "rows, each in one thread";
  return formatted("rows, each {} {} threads", plan.variant.resident ? "held by" : "in rounds of",
                   plan.team);
}

} // namespace

LaunchPlanner::Arrays LaunchPlanner::arrays_of(const FusedKernel &kernel) const {
  Arrays arrays;
  const auto add = [&](const Region &region, bool writes) {
    const size_t address = region.buffer < addresses_.size() ? addresses_[region.buffer] : 0;
    arrays.buffers.push_back(region.buffer);
    arrays.operands.push_back({region.type.size, address, !writes, writes, region.buffer});
    arrays.layouts.push_back(&region.layout);
  };
  for (const FusedKernel::Store &store : kernel.stores) add(store.region, true);
  for (const Region &load : kernel.loads) add(load, false);
  return arrays;
}

std::optional<RowsPlan> LaunchPlanner::rows_plan(const FusedKernel &kernel,
                                                 const Arrays &arrays) const {
  // A complex product treats its first element apart.
  const bool has_positions = std::ranges::any_of(kernel.terms, [](const Term &term) {
    return finds_position(term) ||
           (term.reduction == GA_REDUCE_PROD && term.type.kind == Kind::complex);
  });
  const std::span axes(kernel.folded.data(), kernel.folded.size());
  return plan_rows(space_of(arrays.layouts, axes, has_positions), arrays.operands,
                   total_bytes_of(kernel), machine_);
}

bool LaunchPlanner::suits_rows(const FusedKernel &kernel) const {
  const std::optional<RowsPlan> plan = rows_plan(kernel, arrays_of(kernel));
  return plan && plan->runs_well;
}

PlannedLaunch LaunchPlanner::elementwise(const FusedKernel &kernel, const Arrays &arrays) const {
  const ElementwisePlan plan = plan_elementwise(axes_of(arrays.layouts), starts_of(arrays.layouts),
                                                arrays.operands, machine_);
  return {elementwise_source(expression_of(kernel), plan.variant, machine_),
          summary_of(kernel, "elementwise"),
          plan.threads,
          plan.block,
          plan.words(arrays.operands),
          arrays.buffers,
          arrays.buffers.size(),
          kernel.scalars};
}

std::vector<PlannedLaunch> LaunchPlanner::fold(const FusedKernel &kernel, Arrays arrays,
                                               Schedule &schedule) const {
  const Fold fold = fold_of(kernel);
  const size_t outputs = kernel.stores.size();
  FoldSpace space =
      space_of(arrays.layouts, {kernel.folded.data(), kernel.folded.size()}, fold.has_positions());
  const size_t count = element_count(space.folded);
  std::vector<PlannedLaunch> passes;
  // Totals can hold indices, so passes must agree on their width.
  for (bool may_narrow = true;;) {
    FoldPlan plan = plan_reduction(space, arrays.operands, fold.total.size, machine_);
    may_narrow = plan.variant.narrow &= may_narrow;
    const BufferId totals =
        plan.spans() == 1 ? arrays.buffers[0]
                          : schedule.add_buffer(plan.results() * plan.spans() * fold.total.size);
    const bool is_first = passes.empty();
    passes.push_back({fold_source(fold_of(fold, {!is_first}), plan.variant, machine_),
                      is_first ? summary_of(kernel, "a reduction") : "the totals of that reduction",
                      plan.threads(), plan.variant.block, plan.words(arrays.operands, count),
                      arrays.buffers, arrays.buffers.size(), kernel.scalars});
    passes.back().buffers.push_back(totals);
    if (plan.spans() == 1) return passes;

    space = over_totals(plan, outputs);
    arrays.buffers.resize(outputs);
    arrays.buffers.push_back(totals);
    arrays.operands.resize(outputs);
    arrays.operands.push_back({fold.total.size, 0, true});
  }
}

std::vector<PlannedLaunch> LaunchPlanner::launches(const FusedKernel &kernel,
                                                   Schedule &schedule) const {
  const Arrays arrays = arrays_of(kernel);
  if (kernel.reduction_count() == 0) return {elementwise(kernel, arrays)};
  const std::optional<RowsPlan> plan = rows_plan(kernel, arrays);
  if (kernel.is_one_fold() && !(plan && plan->runs_well && plan->beats_a_fold))
    return fold(kernel, arrays, schedule);
  if (!plan)
    fail(GA_MISC_ERROR, "the rows of a fused kernel over {} have several strides",
         describe(kernel.shape));
  return {{rows_source(row_work_of(kernel), plan->variant, machine_),
           summary_of(kernel, method_of(*plan)), plan->threads(), plan->block_threads(),
           plan->words(arrays.operands), arrays.buffers, arrays.buffers.size(), kernel.scalars}};
}

} // namespace ga::array
