// Page-locked host memory.
#pragma once

#include "core/memory/buffer.hpp"

#include <map>

namespace ga {

/// One allocation. Making it needs Context::keep_alive().
class PinnedBlock {
public:
  PinnedBlock(Context &context, size_t size);
  char *data() const { return static_cast<char *>(host_); }
  size_t size() const { return size_; }

private:
  Resource memory_;
  void *host_ = nullptr;
  size_t size_;
};

/// The blocks that users hold. Each is one of the context's users.
class PinnedMemory : public ContextPart {
public:
  explicit PinnedMemory(Context &context) : context_(context) {}

  void *allocate(size_t size);
  void free(void *address);
  /// Whether the driver reaches this memory directly, whoever pinned it.
  bool contains(const void *address);
  void list_ranges(std::vector<AddressRange> &ranges);

private:
  Context &context_;
  std::mutex mutex_;
  std::map<const char *, std::unique_ptr<PinnedBlock>> blocks_;
};

} // namespace ga
