// The binaries that this process has built or is building, up to a limit on their size.
#pragma once

#include "core/compile/binary.hpp"

#include <atomic>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace ga {

using SharedBinary = std::shared_ptr<const Binary>;

class MemoryCache {
public:
  std::atomic<size_t> hits{0};
  std::atomic<size_t> disk_hits{0};
  std::atomic<size_t> compiles{0};

  /// A failure reaches those who wait for it, and is not kept.
  SharedBinary get(const std::string &key, const std::function<SharedBinary()> &make);
  void forget(const SharedBinary &binary);
  void clear();

private:
  struct Entry {
    std::shared_future<SharedBinary> result;
    std::optional<std::list<SharedBinary>::iterator> place; ///< Empty while it is in flight.
  };

  void shrink_to(size_t bytes);

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::list<SharedBinary> recent_;
  size_t bytes_ = 0;
};

} // namespace ga
