// The timeline file, in Chrome's trace format.
#pragma once

#include "core/device/event.hpp"

namespace ga {

inline std::atomic<bool> trace_is_on{false};

inline bool is_tracing() { return trace_is_on.load(std::memory_order_relaxed); }

void start_trace(const std::string &path);
void stop_trace();
/// Starts the trace that GPUARRAY_TRACE names, the first time that it is called.
void start_trace_from_environment();

/// Seconds on the trace's clock.
double trace_clock();

/// What a piece of work is called in the trace.
struct Label {
  const char *category;
  const char *name;
  size_t bytes = 0;
};

/// Work of the calling thread that began at `start` and ends now.
void trace_host(const Label &label, double start) noexcept;

/// Writes the work of a context that has no users left, so that the trace does not keep it alive.
void end_context_spans(Context &context) noexcept;

/// The event before a piece of device work. These two need the context's lock.
Ref<Event> begin_device_span(Context &context, Lane &lane);
void end_device_span(const Label &label, Lane &lane, Ref<Event> start);

} // namespace ga
