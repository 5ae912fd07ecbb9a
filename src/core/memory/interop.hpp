// Contexts and memory that come from another library or process, and memory that goes to one.
#pragma once

#include "core/memory/buffer.hpp"

#include <gpuarray/backend_interop.h>

namespace ga {

/// A context in the driver's own, as one user. With `owns`, it frees the driver's in the end.
Context &wrap_context(Plugin &plugin, void *native, bool owns);

/// Makes the context the calling thread's current one in the driver, and undoes that.
void enter(Context &context);
void leave(Context &context);

/// A buffer that holds a reference of its own to the memory.
Ref<Buffer> retained(Context &context, ga_memory native);

/// Waits for the buffer's work, which the other process could not.
GpuArrayIpcMemHandle exported(Buffer &buffer);
Ref<Buffer> imported(Context &context, const GpuArrayIpcMemHandle &handle, size_t size);

} // namespace ga
