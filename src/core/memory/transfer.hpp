// Copies to and from the host, and between contexts.
#pragma once

#include "core/memory/buffer.hpp"

namespace ga {

/// These two return when the copy is done.
void write(Buffer &dst, size_t offset, const void *src, size_t size);
void read(void *dst, Buffer &src, size_t offset, size_t size);

void write_async(Buffer &dst, size_t offset, const void *src, size_t size, const gpuorder &order);
void read_async(void *dst, Buffer &src, size_t offset, size_t size, const gpuorder &order);

/// Between any two contexts: directly where the devices allow, else through the host.
void transfer(Buffer &dst, size_t dst_offset, Buffer &src, size_t src_offset, size_t size);

} // namespace ga
