// Copies of pageable memory through pinned memory. The driver does the same, but a large copy is
// then bound by one thread's memcpy, and only waiting tells when it is done with a small one.
#pragma once

#include "core/device/context.hpp"

namespace ga {

struct HostCopy {
  ga_memory device;
  size_t offset;
  char *host;
  size_t size;
  bool to_device;

  void queue(Context &context, ga_stream stream, bool waits) const;
};

/// Copies and waits. Returns false, having done nothing, where the driver's own copy is as fast.
/// Needs Context::keep_alive().
bool copy_in_stages(Context &context, ga_stream stream, const HostCopy &copy);

/// The most bytes of a small copy.
size_t largest_ring_copy(const Context &context);

/// The same for a small copy on the context's own stream, but a write is only queued.
bool copy_through_ring(Context &context, const HostCopy &copy, bool is_idle);

} // namespace ga
