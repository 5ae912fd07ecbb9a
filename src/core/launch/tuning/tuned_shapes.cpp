#include "core/launch/tuning/tuned_shapes.hpp"

#include "core/launch/tuning/results_file.hpp"
#include "core/process.hpp"

#include <forward_list>

namespace ga {

struct TunedShapes::Known {
  std::mutex mutex;
  /// Newest first. Older lists stay, as other threads read them with no lock.
  std::unordered_map<std::string, std::forward_list<List>> lists;

  Known() {
    for (const StoredResult &result : read_results()) {
      auto &versions = lists[result.key];
      if (versions.empty()) versions.emplace_front();
      put(versions.front(), result.shape);
    }
  }

  static void put(List &list, const TunedShape &shape) {
    std::erase_if(list, [&](const TunedShape &old) { return old.problem == shape.problem; });
    list.push_back(shape);
  }
};

TunedShapes::TunedShapes(const Entry &entry, bool loops) {
  const Device &device = entry.module->context().device();
  key_ = result_key({entry.module->binary()->identity, entry.function->signature.symbol, loops,
                     device.plugin().name(), device.info().name, device.info().multiprocessors});
  refresh();
}

void TunedShapes::refresh() {
  auto &known = immortal<Known>();
  const std::lock_guard lock(known.mutex);
  if (const auto found = known.lists.find(key_); found != known.lists.end())
    list_ = &found->second.front();
  seen_ = revision.load();
}

const TunedShape *TunedShapes::find_in(const List &list, const Extent &n, const Shape &given,
                                       size_t shared) {
  const ProblemClass problem = ProblemClass::of(n, given, shared);
  for (const TunedShape &shape : list)
    if (shape.problem == problem) return &shape;
  return nullptr;
}

void TunedShapes::publish(const std::string &key, const TunedShape &shape) {
  auto &known = immortal<Known>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.lists.find(key);
  std::forward_list<List> next{found == known.lists.end() ? List() : found->second.front()};
  Known::put(next.front(), shape);
  auto &versions = known.lists[key];
  versions.splice_after(versions.before_begin(), next);
  ++revision;
}

} // namespace ga
