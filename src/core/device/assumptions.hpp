// What the core works with where a plugin says that a value is not known.
#pragma once

#include <gpuarray/backend.h>

#include <algorithm>
#include <cstdint>

namespace ga {

/// No limit is 0 in it. docs/backends.md lists the values.
inline ga_device_info with_assumptions(ga_device_info info) {
  const auto assume = [](size_t &value, size_t assumed) {
    if (value == 0) value = assumed;
  };
  assume(info.max_allocation, info.global_memory ? info.global_memory : PTRDIFF_MAX);
  assume(info.global_memory, info.max_allocation);
  assume(info.multiprocessors, 1);
  assume(info.threads_per_block, info.max_block[0] ? info.max_block[0] : 1024);
  assume(info.shared_per_block, size_t{1} << 20);
  for (size_t &threads : info.max_block) assume(threads, info.threads_per_block);
  for (size_t &blocks : info.max_grid) assume(blocks, INT32_MAX);
  return info;
}

inline size_t static_shared_bytes(const ga_function_info &kernel) {
  return kernel.shared_bytes == GA_UNKNOWN ? 0 : kernel.shared_bytes;
}

inline size_t most_threads(const ga_function_info &kernel, const ga_device_info &device) {
  return std::min(kernel.max_threads, device.threads_per_block);
}

inline size_t block_multiple(const ga_function_info &kernel, const ga_device_info &device) {
  const bool is_known = kernel.block_multiple != GA_UNKNOWN;
  return std::max<size_t>(is_known ? kernel.block_multiple : device.warp_size, 1);
}

} // namespace ga
