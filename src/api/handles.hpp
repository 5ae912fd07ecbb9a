// The objects behind the public handles.
#pragma once

#include "api/guard.hpp"
#include "core/launch/kernel.hpp"

namespace ga {

inline Device &unwrap(gpudevice *handle) {
  return static_cast<Device &>(required(handle, "the device"));
}
inline Context &unwrap(gpucontext *handle) {
  return static_cast<Context &>(required(handle, "the context"));
}
inline Stream &unwrap(gpustream *handle) {
  return static_cast<Stream &>(required(handle, "the stream"));
}
inline Event &unwrap(gpuevent *handle) {
  return static_cast<Event &>(required(handle, "the event"));
}
inline Buffer &unwrap(gpudata *handle) {
  return static_cast<Buffer &>(required(handle, "the buffer"));
}
inline Program &unwrap(gpuprogram *handle) {
  return static_cast<Program &>(required(handle, "the program"));
}
inline Kernel &unwrap(gpukernel *handle) {
  return static_cast<Kernel &>(required(handle, "the kernel"));
}

inline Kernel &unwrap(const GpuKernel *kernel) {
  if (!required(kernel, "the kernel").k)
    fail(GA_VALUE_ERROR, "the kernel's handle is NULL: it was cleared, or its init failed");
  return unwrap(kernel->k);
}

/// Also clears the place for the order's event.
inline gpuorder checked_order(const gpuorder *pointer) {
  if (!pointer) return default_order;
  const gpuorder order = sized(pointer, "gpuorder");
  if (order.done) {
    const auto distance =
        reinterpret_cast<uintptr_t>(order.done) - reinterpret_cast<uintptr_t>(order.wait_events);
    if (order.wait_events && distance / sizeof *order.done < order.wait_event_count)
      fail(GA_VALUE_ERROR, "`done` points into wait_events, and would lose that event's handle");
    *order.done = nullptr;
  }
  for (size_t i = 0; i < order.wait_event_count; ++i)
    required((&required(order.wait_events, "wait_events"))[i], "an event to wait for");
  for (size_t i = 0; i < order.wait_buffer_count; ++i)
    required((&required(order.wait_buffers, "wait_buffers"))[i], "a buffer to wait for");
  return order;
}

inline gpucallback required_callback(gpucallback callback) {
  if (!callback) fail(GA_VALUE_ERROR, "the callback is NULL");
  return callback;
}

} // namespace ga
