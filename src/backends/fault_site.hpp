// What the front end's checks tell of a place in a kernel, in one word. headers/checks.h reads it
// in device code, and the CPU plugin on the host. Users save kernels, so no bit may move.
#pragma once

#include <gpuarray/backend_checks.h>

#include <bit>

namespace ga::plugin {

struct FaultSite {
  uint64_t fault : 3 = 0;  ///< A ga_fault.
  uint64_t access : 2 = 0; ///< A ga_access.
  uint64_t is_volatile : 1 = 0;
  uint64_t is_fenced : 1 = 0; ///< The kernel has a fence, by which threads may order themselves.
  uint64_t is_set : 1 = 1;    ///< So that the word is never 0.
  uint64_t element : 8 = 0;   ///< As in a ga_fault_report.
  uint64_t file : 16 = 0;
  uint64_t line : 32 = 0;

  uint64_t word() const { return std::bit_cast<uint64_t>(*this); }
};

/// A ga_fault_report's `object`, with its `name` above.
constexpr uint64_t object_word(int32_t object, uint32_t name = 0) {
  return uint64_t{name} << 32 | static_cast<uint32_t>(object);
}

/// The steps of a thread's meeting with others.
enum class Meeting : uint64_t { leaves_barrier, joins_warp, leaves_warp };

} // namespace ga::plugin
