#include "array/ops/index.hpp"

#include "core/error.hpp"

#include <algorithm>

namespace ga::array {
namespace {

size_t count_of(std::span<const IndexItem> index, IndexItem::Kind kind) {
  return static_cast<size_t>(std::ranges::count(index, kind, &IndexItem::kind));
}

size_t axes_used(std::span<const IndexItem> index) {
  return count_of(index, IndexItem::Kind::slice) + count_of(index, IndexItem::Kind::position);
}

Slice resolved(const IndexItem &item, size_t axis_size, size_t axis) {
  const auto size = static_cast<int64_t>(axis_size);
  const auto from_start = [&](int64_t place) { return place < 0 ? place + size : place; };
  if (item.kind == IndexItem::Kind::position) {
    if (item.start < -size || item.start >= size)
      fail(GA_INDEX_ERROR, "index {} is out of bounds for axis {} with size {}", item.start, axis,
           size);
    return {from_start(item.start), 0, 0};
  }
  if (item.step == 0) fail(GA_VALUE_ERROR, "the step of a slice cannot be 0");
  const int64_t lowest = item.step < 0 ? -1 : 0;
  return {std::clamp(from_start(item.start), lowest, lowest + size),
          std::clamp(from_start(item.stop), lowest, lowest + size), item.step};
}

} // namespace

size_t indexed_rank(size_t rank, std::span<const IndexItem> index) {
  if (count_of(index, IndexItem::Kind::ellipsis) > 1)
    fail(GA_INDEX_ERROR, "an index can have only one ellipsis");
  if (const size_t used = axes_used(index); used > rank)
    fail(GA_INDEX_ERROR, "the array has {} dimensions, but {} were indexed", rank, used);
  rank += count_of(index, IndexItem::Kind::new_axis) - count_of(index, IndexItem::Kind::position);
  check_rank(rank);
  return rank;
}

Layout indexed(const Layout &layout, std::span<const IndexItem> index) {
  indexed_rank(layout.rank(), index);
  SmallVector<Slice> slices;
  Sizes new_axes;
  size_t kept = 0;
  const auto keep_whole = [&](size_t count) {
    for (; count > 0; --count, ++kept)
      slices.push_back({0, static_cast<int64_t>(layout.shape[slices.size()]), 1});
  };
  for (const IndexItem &item : index) {
    if (item.kind == IndexItem::Kind::new_axis) {
      new_axes.push_back(kept++);
    } else if (item.kind == IndexItem::Kind::ellipsis) {
      keep_whole(layout.rank() - axes_used(index));
    } else {
      slices.push_back(resolved(item, layout.shape[slices.size()], slices.size()));
      if (item.kind == IndexItem::Kind::slice) ++kept;
    }
  }
  keep_whole(layout.rank() - slices.size());
  Layout view = sliced(layout, {slices.data(), slices.size()});
  for (const size_t axis : new_axes) {
    view.shape.insert(view.shape.begin() + axis, 1);
    view.strides.insert(view.strides.begin() + axis, 0);
  }
  if (view.count() == 0) view.offset = layout.offset;
  return view;
}

} // namespace ga::array
