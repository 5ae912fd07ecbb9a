// The terms of a kernel as device code. Its arrays are the stores, and then the loads.
#pragma once

#include "array/codegen/expression.hpp"
#include "array/expr/schedule.hpp"

namespace ga::array {

/// Of a kernel with no reduction.
Expression expression_of(const FusedKernel &kernel);

/// Of a kernel that is one fold.
Fold fold_of(const FusedKernel &kernel);

RowWork row_work_of(const FusedKernel &kernel);

} // namespace ga::array
