#include "array/ops/overlap.hpp"

#include <algorithm>
#include <cstdlib>

namespace ga::array {
namespace {

/// The extent without the axes that move by whole periods.
Bounds bounds_modulo(Layout layout, int64_t period) {
  for (int64_t &stride : layout.strides) {
    if (stride % period == 0) stride = 0;
  }
  return bounds(layout);
}

/// Whether the two keep to different parts of each period, as two blocks of columns do.
bool interleave(const Layout &a, const Layout &b, int64_t period) {
  const Bounds first = bounds_modulo(a, period);
  const Bounds second = bounds_modulo(b, period);
  const int64_t distance = ((second.begin - first.begin) % period + period) % period;
  return distance >= first.end - first.begin && second.end - second.begin <= period - distance;
}

} // namespace

bool may_overlap(const Layout &a, const Layout &b) {
  const Bounds first = bounds(a);
  const Bounds second = bounds(b);
  if (first.end <= second.begin || second.end <= first.begin) return false;
  for (const Layout *layout : {&a, &b}) {
    for (size_t axis = 0; axis < layout->rank(); ++axis) {
      if (layout->shape[axis] == 1 || layout->strides[axis] == 0) continue;
      if (interleave(a, b, std::abs(layout->strides[axis]))) return false;
    }
  }
  return true;
}

bool may_overlap_itself(const Layout &layout) {
  if (layout.is_contiguous(Order::c)) return false;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] > 1)
      axes.emplace_back(std::abs(layout.strides[axis]), layout.shape[axis]);
  }
  std::ranges::sort(axes);
  auto covered = static_cast<int64_t>(layout.itemsize);
  for (const auto &[stride, size] : axes) {
    if (stride < covered) return true;
    covered += stride * (size - 1);
  }
  return false;
}

bool coincide(const Layout &a, const Layout &b) {
  if (a.offset != b.offset || a.itemsize != b.itemsize || a.shape != b.shape) return false;
  for (size_t axis = 0; axis < a.rank(); ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

} // namespace ga::array
