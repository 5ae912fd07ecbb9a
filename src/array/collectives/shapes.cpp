#include "array/collectives/shapes.hpp"

#include <algorithm>

namespace ga::collectives {

using namespace array;

namespace {

/// The sizes are known to fit, so only the faster axes are left to compare.
bool is_stack_of(Sizes whole, Sizes part, size_t parts, Order order) {
  if (whole.size() <= 1 || part.size() <= 1) return true;
  if (order == Order::fortran) {
    std::ranges::reverse(whole);
    std::ranges::reverse(part);
  }
  if (whole.size() == part.size() + 1)
    part.insert(part.begin(), parts);
  else
    part[0] *= parts;
  return whole == part;
}

} // namespace

Sizes squeezed(Sizes shape) {
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  return shape;
}

std::optional<Order> shared_order(const Layout &whole, const Layout &part, size_t parts) {
  if (whole.count() % parts != 0 || whole.count() / parts != part.count()) return std::nullopt;
  const Sizes outer = squeezed(whole.shape);
  const Sizes inner = squeezed(part.shape);
  const Order own = (outer.size() > 1 ? whole : part).own_order();
  for (const Order order : {own, own == Order::c ? Order::fortran : Order::c})
    if (is_stack_of(outer, inner, parts, order)) return order;
  return std::nullopt;
}

} // namespace ga::collectives
