#include "core/memory/footprint.hpp"

#include "core/process.hpp"

#include <map>

namespace ga {
namespace {

/// The context, and an address in it.
using Spot = std::pair<uintptr_t, uintptr_t>;

Spot spot_of(const Context &context, uintptr_t address) {
  return {reinterpret_cast<uintptr_t>(&context), address};
}

/// Wraps that overlap, directly or through others.
struct WrappedRange {
  Spot start;
  size_t wraps = 0;
  History history{};
};

/// The ranges of each map lie apart, and are found by their ends.
struct Footprints {
  std::mutex mutex;
  std::map<Spot, Spot> owned;
  std::map<Spot, WrappedRange> wrapped;
};

/// A handle that is no address overlaps only itself.
std::pair<Spot, Spot> range_of(const Context &context, ga_memory memory, size_t size) {
  const auto start = reinterpret_cast<uintptr_t>(memory);
  const size_t length = context.backend().flags & GA_BACKEND_ADDRESSES ? size : 1;
  return {spot_of(context, start), spot_of(context, start + length)};
}

} // namespace

Footprint::~Footprint() {
  if (!context_) return;
  if (!is_wrap_) context_->settle_barrier();
  auto &all = immortal<Footprints>();
  const std::lock_guard lock(all.mutex);
  const Spot start = spot_of(*context_, start_);
  if (!is_wrap_)
    all.owned.erase(all.owned.upper_bound(start));
  else if (const auto range = all.wrapped.upper_bound(start); --range->second.wraps == 0)
    all.wrapped.erase(range);
}

void Footprint::own(Context &context, ga_memory memory, size_t size) {
  const auto [start, end] = range_of(context, memory, size);
  auto &all = immortal<Footprints>();
  const std::lock_guard lock(all.mutex);
  if (!all.owned.emplace(end, start).second) return;
  context_ = &context;
  start_ = start.second;
}

History &Footprint::wrap(Context &context, ga_memory memory, size_t size) {
  const auto [start, end] = range_of(context, memory, size);
  auto &all = immortal<Footprints>();
  const std::lock_guard lock(all.mutex);
  const auto meets = [&, end = end](auto range) {
    return range != all.wrapped.end() && range->second.start < end;
  };
  const auto owned = all.owned.upper_bound(start);
  auto range = all.wrapped.upper_bound(start);
  // An access has one history, so memory that is in two, or in one that may end first, takes the
  // one that is ordered with all.
  if ((owned != all.owned.end() && owned->second < end) ||
      (meets(range) && meets(std::next(range))))
    return all_memory(context);
  if (!meets(range)) {
    range = all.wrapped.emplace(end, WrappedRange{start}).first;
  } else if (range->first < end) {
    auto node = all.wrapped.extract(range);
    node.key() = end;
    range = all.wrapped.insert(std::move(node)).position;
  }
  range->second.start = std::min(range->second.start, start);
  ++range->second.wraps;
  context_ = &context;
  start_ = start.second;
  is_wrap_ = true;
  return range->second.history;
}

} // namespace ga
