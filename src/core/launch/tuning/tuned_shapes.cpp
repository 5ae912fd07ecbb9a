#include "core/launch/tuning/tuned_shapes.hpp"

#include "core/compile/identity.hpp"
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

  List latest(const std::string &key) const {
    const auto found = lists.find(key);
    return found == lists.end() ? List() : found->second.front();
  }

  void replace(const std::string &key, List list) {
    std::forward_list<List> next{std::move(list)};
    auto &versions = lists[key];
    versions.splice_after(versions.before_begin(), next);
    ++revision;
  }

  static void put(List &list, const TunedShape &shape) {
    std::erase_if(list, [&](const TunedShape &old) { return old.problem == shape.problem; });
    list.push_back(shape);
  }
};

TunedShapes::TunedShapes(const Entry &entry, bool loops) {
  const Device &device = entry.module->context().device();
  const auto key_of = [&](std::string_view code) {
    return result_key({code, entry.function->signature.symbol, loops, device.plugin().name(),
                       device.info().name, device.info().multiprocessors});
  };
  const auto [present, former] = split_identity(entry.module->binary()->identity);
  key_ = key_of(present);
  if (!former.empty()) inherit(key_, key_of(former));
  refresh();
}

void TunedShapes::inherit(const std::string &key, const std::string &former_key) {
  auto &known = immortal<Known>();
  const std::lock_guard lock(known.mutex);
  const auto former = known.lists.find(former_key);
  if (former == known.lists.end()) return;
  const List own = known.latest(key);
  List merged = former->second.front();
  for (const TunedShape &shape : own) Known::put(merged, shape);
  if (merged.size() > own.size()) known.replace(key, std::move(merged));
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
  List list = known.latest(key);
  Known::put(list, shape);
  known.replace(key, std::move(list));
}

} // namespace ga
