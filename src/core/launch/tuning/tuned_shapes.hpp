// The tuning results that this process knows, as one handle to a kernel sees them.
#pragma once

#include "core/compile/program.hpp"
#include "core/launch/tuning/result.hpp"

namespace ga {

class TunedShapes {
public:
  /// The first one in a process reads the file of results.
  TunedShapes(const Entry &entry, bool loops);
  explicit TunedShapes(std::string key) : key_(std::move(key)) { refresh(); }

  /// Equal for the same code on the same model of device.
  const std::string &key() const { return key_; }

  /// Null if there is none. It takes a lock only the first time after a new result.
  const TunedShape *find(const Extent &n, const Shape &given, SharedNeed shared) {
    if (seen_.load(std::memory_order_acquire) != revision.load(std::memory_order_relaxed))
      refresh();
    const List *list = list_.load(std::memory_order_acquire);
    return list && shared.per_thread == 0 ? find_in(*list, n, given, shared.fixed) : nullptr;
  }

  /// For every handle with this key.
  static void publish(const std::string &key, const TunedShape &shape);
  /// Gives `key` the results under the former one, for the classes in which it has none.
  static void inherit(const std::string &key, const std::string &former_key);

private:
  using List = std::vector<TunedShape>;
  struct Known;

  static const TunedShape *find_in(const List &list, const Extent &n, const Shape &given,
                                   size_t shared);
  void refresh();

  static inline std::atomic<size_t> revision{0};

  std::string key_;
  std::atomic<size_t> seen_{0};
  std::atomic<const List *> list_{nullptr};
};

} // namespace ga
