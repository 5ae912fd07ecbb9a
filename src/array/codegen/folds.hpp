// The device code of NumPy's reductions and running totals.
#pragma once

#include "array/codegen/expression.hpp"

namespace ga::array {

/// Beside the values of gpureduce_op.
enum : int { max_with_argmax = -1, running_sum = -2, running_product = -3 };

/// Its input is named x, and its last output out.
Fold fold_for(int op, const Element &from, const Element &to);

} // namespace ga::array
