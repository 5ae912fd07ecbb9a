// What the ICD loader may lack, and what it does not tell.
#pragma once

#include "backends/opencl/driver.hpp"

namespace ga::opencl {

/// Each is null with a loader for OpenCL 1.2, where importing it would keep the plugin from
/// loading.
struct LaterCalls {
  decltype(&clSVMAlloc) allocate_shared;
  decltype(&clSVMFree) free_shared;
  decltype(&clCreateCommandQueueWithProperties) make_queue;
};

const LaterCalls &later_calls();

/// Why the loader offers no platform.
std::string why_no_driver();

} // namespace ga::opencl
