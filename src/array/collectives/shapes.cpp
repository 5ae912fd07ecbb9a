#include "array/collectives/shapes.hpp"

#include <algorithm>

namespace ga::collectives {

using namespace array;

namespace {

/// Whether the parts are joined along the axis that is slowest in that order, or stacked on it.
bool is_made_of(Sizes whole, Sizes part, size_t parts, Order order) {
  if (order == Order::fortran) {
    std::ranges::reverse(whole);
    std::ranges::reverse(part);
  }
  if (whole.size() == part.size() + 1)
    part.insert(part.begin(), parts);
  else if (!part.empty())
    part[0] *= parts;
  return whole == part;
}

} // namespace

std::optional<Order> shared_order(const Layout &whole, const Layout &part, size_t parts,
                                  Order preferred) {
  if (whole.count() % parts != 0 || whole.count() / parts != part.count()) return std::nullopt;
  const Sizes outer = squeezed(whole.shape);
  const Sizes inner = squeezed(part.shape);
  if (outer.size() <= 1 || outer == inner) return Order::c;
  const Order orders[] = {preferred, preferred == Order::c ? Order::fortran : Order::c};
  // An axis of size 1 can tell the two ways apart.
  for (const Order order : orders)
    if (is_made_of(whole.shape, part.shape, parts, order)) return order;
  for (const Order order : orders)
    if (is_made_of(outer, inner, parts, order)) return order;
  if (inner.size() <= 1) return Order::c;
  return std::nullopt;
}

} // namespace ga::collectives
