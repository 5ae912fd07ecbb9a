// Joins an expression, a plan's variant and the files in device/ into the source of a kernel.
#pragma once

#include "array/codegen/elementwise_plan.hpp"
#include "array/codegen/expression.hpp"
#include "array/codegen/fold_plan.hpp"
#include "array/codegen/rows_plan.hpp"

namespace ga::array {

struct KernelSource {
  std::string text;
  const char *name;
  int flags = 0; ///< GA_USE_*.
  /// The size of its ga_plan, or 0. It saves OpenCL a second build, which is a third of the time.
  size_t plan_bytes = 0;
};

KernelSource elementwise_source(const Expression &expression, const ElementwiseVariant &variant,
                                const Machine &machine);

KernelSource fold_source(const Fold &fold, const FoldVariant &variant, const Machine &machine);

KernelSource rows_source(const RowWork &work, const RowsVariant &variant, const Machine &machine);

/// The dialect, numbers.cluda and walk.cluda, for a kernel that is written by hand.
std::string prelude(size_t operands, bool narrow, const Machine &machine);

/// A preamble that defines ga_candidate, and the functions that choose the greatest or least.
std::string extremum_preamble(const Element &value, bool greatest);

} // namespace ga::array
