// A fold that takes several launches, which hand on running totals.
#pragma once

#include "array/codegen/expression.hpp"
#include "array/codegen/fold_plan.hpp"

namespace ga::array {

/// One launch, which may read or write running totals in place of the fold's own arrays.
struct FoldPass {
  bool from_totals = false;
  bool to_totals = false;

  auto operator<=>(const FoldPass &) const = default;
};

Variables variables_of(const Fold &fold, FoldPass pass);
Fold fold_of(Fold fold, FoldPass pass);

/// The layouts have one shape, of which `axes` are folded.
FoldSpace space_of(std::vector<const Layout *> layouts, std::span<const unsigned> axes,
                   bool has_positions);

/// A space whose arrays are these operands of another.
FoldSpace with_operands(FoldSpace space, const std::vector<size_t> &operands);

/// The space of a plan's totals, in which the spans are what is folded.
FoldSpace over_spans(FoldSpace space);

/// That of the pass which reduces a plan's totals to its first `outputs` arrays.
FoldSpace over_totals(const FoldPlan &plan, size_t outputs);

} // namespace ga::array
