// Large copies of pageable memory, through pinned chunks on several threads. The driver does the
// same on one thread, and is bound by that thread's memcpy.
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

} // namespace ga
