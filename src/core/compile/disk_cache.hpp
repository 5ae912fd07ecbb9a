// Compiled programs on disk. A failure here costs time and never a result, so little throws.
#pragma once

#include "core/compile/binary.hpp"

#include <optional>

namespace ga {

class DiskCache {
public:
  /// `root` takes the place of GPUARRAY_CACHE_PATH.
  explicit DiskCache(const std::optional<std::string> &root = std::nullopt);

  /// The library's own subfolder. Empty if the cache is off.
  const std::string &folder() const { return folder_; }
  size_t limit() const { return limit_; }

  std::optional<Binary> load(const std::string &key) const noexcept;
  void store(const Binary &binary) const noexcept;

  struct Entry {
    std::string path;
    size_t size;
    double last_used;
  };
  std::vector<Entry> entries() const;
  /// Fails if an entry cannot be removed.
  void clear() const;

private:
  void evict(size_t added) const;

  std::string folder_;
  size_t limit_ = size_t{1} << 30;
};

} // namespace ga
