// Things that are built once and then found by a key.
#pragma once

#include "core/device/context.hpp"

#include <map>

namespace ga::array {

template <class Key, class Value>
class Memo {
public:
  /// `make` runs without the lock, so a slow build holds up no other thread. The result lasts until
  /// clear().
  template <class Make>
  Value &get(const Key &key, Make make) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = values_.find(key); found != values_.end()) return *found->second;
    }
    std::unique_ptr<Value> made = make();
    const std::lock_guard lock(mutex_);
    return *values_.try_emplace(key, std::move(made)).first->second;
  }

  void clear() noexcept {
    decltype(values_) dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(values_);
  }

private:
  std::mutex mutex_;
  std::map<Key, std::unique_ptr<Value>> values_;
};

/// The library's own operation of a context, such as a cast. It lasts while any array there does.
template <class Operation, class Make>
Operation &ready_made(Context &context, std::array<int, 4> key, Make make) {
  struct Part : ContextPart {
    explicit Part(Context &) {}
    void drop_caches() noexcept override { operations.clear(); }
    Memo<std::array<int, 4>, Operation> operations;
  };
  return context.part<Part>().operations.get(key, make);
}

} // namespace ga::array
