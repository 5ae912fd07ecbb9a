// Follows the thread indices through a kernel's arithmetic to its addresses. The result is an
// estimate, which guides the choice of a block and promises nothing.
#pragma once

#include "ptx/instructions.hpp"

#include <array>
#include <span>

namespace ga::ptx {

/// What a factor counts as that is known only at run time, such as the length of a row.
constexpr double unknown_factor = 1000;

/// How far a value moves from one thread to the next in each dimension of the block. NaN where it
/// moves irregularly, as an index does that was itself loaded.
using Strides = std::array<double, 3>;

/// A load from global memory, or a store or an atomic there.
struct Access {
  Strides strides; ///< In bytes.
  bool is_store;
  size_t loop_depth;
};

std::vector<Access> accesses_of(std::span<const Instruction> code);

} // namespace ga::ptx
