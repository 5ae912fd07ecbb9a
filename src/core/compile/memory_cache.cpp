#include "core/compile/memory_cache.hpp"

namespace ga {
namespace {

constexpr size_t memory_cache_limit = size_t{128} << 20;

size_t weight(const Binary &binary) {
  return sizeof binary + binary.image.size() + binary.compact_image.size() + binary.log.size();
}

} // namespace

SharedBinary MemoryCache::get(const std::string &key, const std::function<SharedBinary()> &make) {
  std::promise<SharedBinary> promise;
  std::list<SharedBinary> node(1);
  std::unique_lock lock(mutex_);
  const auto [found, is_new] = entries_.try_emplace(key, Entry{promise.get_future(), {}});
  Entry &entry = found->second;
  if (!is_new) {
    ++hits;
    if (entry.place) recent_.splice(recent_.begin(), recent_, *entry.place);
    const auto result = entry.result;
    lock.unlock();
    return result.get();
  }
  lock.unlock();
  try {
    node.front() = make();
  } catch (...) {
    lock.lock();
    entries_.erase(key);
    promise.set_exception(std::current_exception());
    throw;
  }
  SharedBinary binary = node.front();
  promise.set_value(binary);
  lock.lock();
  recent_.splice(recent_.begin(), node);
  entry.place = recent_.begin();
  bytes_ += weight(*binary);
  shrink_to(memory_cache_limit);
  return binary;
}

void MemoryCache::forget(const SharedBinary &binary) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(binary->key);
  if (found == entries_.end()) return;
  const auto place = found->second.place;
  if (!place || **place != binary) return;
  bytes_ -= weight(*binary);
  recent_.erase(*place);
  entries_.erase(found);
}

void MemoryCache::clear() {
  const std::lock_guard lock(mutex_);
  shrink_to(0);
}

void MemoryCache::shrink_to(size_t bytes) {
  for (; bytes_ > bytes; recent_.pop_back()) {
    bytes_ -= weight(*recent_.back());
    entries_.erase(recent_.back()->key);
  }
}

} // namespace ga
