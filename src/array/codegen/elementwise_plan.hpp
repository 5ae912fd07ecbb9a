// Chooses the kernel and the launch for an elementwise operation.
#pragma once

#include "array/codegen/walk.hpp"

#include <compare>

namespace ga::array {

/// Each is the kernel in device/elementwise_<name>.cluda.
enum class Method : std::uint8_t { wide, tiled, stencil, strided, looped };

/// Where an operand of a stencil lies, from an earlier view of its array or from itself.
struct Neighbour {
  size_t anchor;
  int64_t across = 0; ///< In elements.
  int64_t ahead = 0;  ///< In steps along the last axis.

  auto operator<=>(const Neighbour &) const = default;
};

/// The part of a plan that is compiled in. It holds no size and no stride.
struct ElementwiseVariant {
  Method method = Method::strided;
  bool narrow = false; ///< Indices have 32 bits.
  bool ragged = false; ///< Some pack is not aligned.
  size_t rank = 1;
  size_t width = 1; ///< Of a pack, or of a tile.
  size_t steps = 1; ///< Loads that a thread has in flight for each array.
  std::vector<Route> routes;
  size_t skew = 0; ///< The elements in a sector, where the rows of tiles move to start one.
  /// For each operand, the first that has its strides. Empty where offsets are not shared.
  std::vector<size_t> twins = {};
  std::vector<Neighbour> neighbours = {};

  auto operator<=>(const ElementwiseVariant &) const = default;
};

struct ElementwisePlan {
  static constexpr size_t fields = 3; ///< The words between the starts and the axes.

  ElementwiseVariant variant;
  Starts starts;
  Axes axes;
  size_t piece_width = 1;
  size_t piece_height = 1;
  size_t threads = 0;
  size_t block = 0; ///< 0 leaves it to the scheduler.

  size_t block_threads() const { return block; }
  /// The struct in device/elementwise.cluda, up to its scalars.
  PackedArguments words(std::span<const Operand> operands) const;
};

/// `axes` have elements. The kernel follows the first operand's order in memory.
ElementwisePlan plan_elementwise(Axes axes, Starts starts, std::span<const Operand> operands,
                                 const Machine &machine);

} // namespace ga::array
