// Copies and fills within one context.
#pragma once

#include "core/memory/buffer.hpp"

namespace ga {

/// A copy, or a fill where there is no source. Its ranges are checked, and do not overlap.
struct Move {
  Ref<Buffer> dst;
  size_t dst_offset = 0;
  Ref<Buffer> src;
  size_t src_offset = 0;
  size_t size = 0;
  unsigned char value = 0;

  /// Needs the context's lock.
  void queue(ga_stream stream) const;
};

/// Takes work in place of a stream while a graph is recorded. Called with the context's lock.
class Recorder {
public:
  virtual void record(const Move &move) = 0;

protected:
  ~Recorder() = default;
};

/// Queues or records a move as it is, whatever the flags of its buffers.
void submit(const Move &move, const gpuorder &order);

/// The ranges may overlap.
void copy(Buffer &dst, size_t dst_offset, Buffer &src, size_t src_offset, size_t size,
          const gpuorder &order = default_order);

void fill(Buffer &dst, size_t offset, size_t size, unsigned char value,
          const gpuorder &order = default_order);

} // namespace ga
