// Where an array's elements lie, and the views that only change that.
#pragma once

#include "array/ops/small_vector.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ga::array {

using Sizes = SmallVector<size_t>;
using Strides = SmallVector<int64_t>;

/// NumPy's limit too.
inline constexpr size_t max_rank = 64;

/// The bytes of the widest load.
inline constexpr size_t pack_bytes = 16;

enum class Order : std::uint8_t { c, fortran };

/// Strides and the offset count bytes.
struct Layout {
  Sizes shape;
  Strides strides;
  int64_t offset = 0;
  size_t itemsize = 0;

  size_t rank() const { return shape.size(); }
  size_t count() const;
  size_t bytes() const { return count() * itemsize; }
  bool is_contiguous(Order order) const;
  /// Whether every element starts at a multiple of `unit`.
  bool is_aligned(size_t unit) const;
  /// NumPy's order "A": Fortran's if the layout has that one alone.
  Order own_order() const;
};

/// From the first byte of the lowest element to just past the highest.
struct Bounds {
  int64_t begin = 0;
  int64_t end = 0;
};

/// One axis of an index. A step of 0 takes the element `start`, and drops the axis.
struct Slice {
  int64_t start;
  int64_t stop;
  int64_t step;
};

/// Such as "(3, 4)".
std::string describe(const Sizes &shape);

/// Refuses a rank past the limit.
void check_rank(size_t rank);

/// Refuses a shape whose bytes do not fit in 63 bits.
void check_size(const Sizes &shape, size_t itemsize);

/// Refuses an axis that is repeated, or not below `rank`.
void check_axes(std::span<const unsigned> axes, size_t rank);

/// Of a layout that has elements. Refuses one that does not fit in 63 bits.
Bounds bounds(const Layout &layout);

Layout contiguous(Sizes shape, size_t itemsize, Order order);

/// NumPy's order "K": without gaps, and with the axes in the order that the models agree on.
Layout contiguous_like(Sizes shape, size_t itemsize, std::span<const Layout *const> models);

Layout sliced(const Layout &layout, std::span<const Slice> slices);

/// The elements from `start` up to `stop` on one axis.
Layout section(Layout layout, size_t axis, size_t start, size_t stop);

Layout transposed(const Layout &layout, std::span<const unsigned> axes);

/// The shape without its axes of size 1.
Sizes squeezed(Sizes shape);

/// Nothing if no strides can give that shape.
std::optional<Layout> reshaped(const Layout &layout, Sizes shape, Order order);

/// Widens `shape` to one that `other` broadcasts to as well.
void broadcast_shape(Sizes &shape, const Sizes &other);

/// Repeats elements to fill `shape`, as in an assignment.
void broadcast(Layout &layout, const Sizes &shape);

/// Undoes a broadcast: an axis with no stride gets a size of 1.
Layout without_repeats(Layout layout);

/// The same bytes as items of `unit` bytes, with one more axis that runs through an element.
Layout in_units(Layout layout, size_t unit);

} // namespace ga::array
