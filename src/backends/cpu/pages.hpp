// Memory with its own pages, whose protection can be set.
#pragma once

#include "backends/cpu/driver.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

namespace ga::cpu {

/// Zeroed, and backed only where it is touched.
class Pages {
public:
  static constexpr size_t unit = 4096;

  explicit Pages(size_t size)
      : size_(size), start_(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (start_ == MAP_FAILED) fail(GA_MEMORY_ERROR, "the host has no room for {} bytes", size);
  }
  Pages(const Pages &) = delete;
  Pages &operator=(const Pages &) = delete;
  ~Pages() { munmap(start_, size_); }

  std::byte *start() const { return static_cast<std::byte *>(start_); }
  size_t size() const { return size_; }

  void protect_first(size_t bytes, int protection) {
    if (mprotect(start_, bytes, protection) != 0)
      fail(GA_SYS_ERROR, "setting the protection of a kernel's memory: {}", std::strerror(errno));
  }

private:
  size_t size_;
  void *start_;
};

} // namespace ga::cpu
