#include "core/device/trace.hpp"
#include "api/guard.hpp"

#include <gpuarray/trace.h>

using namespace ga;

int gpuarray_trace_start(const char *path) {
  return guard([&] { start_trace(required_text(path, "the path")); });
}

int gpuarray_trace_stop(void) { return guard(stop_trace); }
