// LLVM's operations on numbers, in OpenCL C. Where C leaves a result open, it is the GPU's.
#pragma once

#include "frontend/opencl/ir.hpp"

namespace ga::frontend::opencl {

/// An operator, a comparison or a cast, for one lane of its operands.
Expr operation(Value instruction, std::span<const Expr> operands, Scalar result);
Expr integer_comparison(LLVMIntPredicate predicate, const Expr &left, const Expr &right);

/// An intrinsic or a primitive that has no effect, for one lane. Empty for any other function.
std::optional<Expr> pure_call(std::string_view name, std::span<const Expr> arguments,
                              Scalar result);

/// `type`, with the sign that the value's users give it. A variable of that type needs fewest
/// casts.
Scalar likely_type(Value value, Scalar type);

} // namespace ga::frontend::opencl
