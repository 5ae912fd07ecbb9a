// A place in device memory, or a value that stands for memory which is filled with it.
#pragma once

#include "core/memory/buffer.hpp"

namespace ga {

struct Bytes {
  Ref<Buffer> buffer;
  size_t offset = 0;
  unsigned char value = 0; ///< Of every byte, where there is no buffer.

  Bytes operator+(size_t skipped) const { return {buffer, offset + skipped, value}; }
};

/// Seldom an answer, and harmless as an input: 1.8 as a half, 0.75 as a float, 0.0005 as a double.
inline Bytes filler() { return {{}, 0, 0x3F}; }

/// Queues a copy whatever the buffers' flags, as a write-only buffer must be copied too.
void put(const Bytes &to, const Bytes &from, size_t size);

/// Its failure says why tuning wants the memory.
Bytes trial_memory(Context &context, size_t size, int flags = 0);

Bytes copy_of(const Bytes &bytes, size_t size);

/// `host` gets the size.
void fetch(std::string &host, const Bytes &bytes, size_t size);

} // namespace ga
