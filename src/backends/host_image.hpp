// What the front end's host code and the CPU plugin know of each other.
//
// An image is a relocatable ELF file. A kernel's symbol, after `kernel_prefix`, names an
// ImageKernel, and that of a variable names the variable. Users save images, so all of this only
// grows: a struct at its end, and a list of names or values by new ones.
#pragma once

#include <gpuarray/backend.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ga::host_image {

/// Each runs the code of those before it.
constexpr std::string_view architectures[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};

constexpr std::string_view kernel_prefix = "kernel.";

constexpr uint32_t warp_size = 32;
constexpr uint32_t most_threads = 1024;
/// These two are as on the largest GPUs, so that their kernels fit.
constexpr size_t most_shared_bytes = size_t{227} * 1024;
constexpr size_t most_local_bytes = size_t{512} * 1024;
/// On both sides of shared memory. Kernels read a little past it, which a GPU forgives, and so do
/// the idle lanes of a gang.
constexpr size_t shared_margin = size_t{64} * 1024;
/// Of shared memory, of arguments and of frames.
constexpr size_t alignment = 256;

enum class Form : uint32_t {
  loop,    ///< A call runs a block, one thread after another.
  rows,    ///< A call runs a block, in gangs of neighbours along x.
  warps,   ///< A call runs a block, in gangs that are its warps.
  threads, ///< A call runs one thread, on a fiber.
};

/// Threads that run in lockstep, each in a lane of the processor's vectors.
struct Gang {
  uint32_t first_thread[3];
  uint32_t lanes; ///< A bit for each that has a thread.
  /// For Form::warps, the index of each lane's thread.
  uint32_t threads[3][warp_size];
};

struct Block {
  uint32_t thread_idx[3]; ///< For Form::threads.
  uint32_t block_idx[3];
  uint32_t block_dim[3];
  uint32_t grid_dim[3];
  uint32_t gang_count;
  uint32_t warps_lie_along_x; ///< No warp has threads of two rows.
  const Gang *gangs;
  std::byte *frames;
  std::byte *shared;
  std::byte *dynamic_shared;
};

struct ImageKernel {
  void (*run)(const Block *block, const std::byte *arguments);
  uint64_t struct_size;
  uint64_t form;
  uint64_t lanes;
  uint64_t frame_bytes; ///< What a gang keeps while it waits at a barrier.
  uint64_t shared_bytes;
  uint64_t local_bytes;
  uint64_t max_threads;
  uint64_t most_steps; ///< That a thread can take, or 0 if no bound is known.
  uint64_t may_wait;   ///< It may spin until another block has done something.
};

inline ga_function_info attributes_of(const ImageKernel &kernel) {
  ga_function_info info{};
  info.struct_size = sizeof info;
  info.constant_bytes = info.registers = GA_UNKNOWN;
  info.local_bytes = kernel.local_bytes;
  info.shared_bytes = kernel.shared_bytes;
  info.max_threads = kernel.max_threads;
  info.block_multiple = warp_size;
  return info;
}

/// Arguments lie in order, each aligned as far as a type of its size can need.
constexpr size_t argument_offset(size_t end_of_last, size_t size) {
  const size_t align = std::clamp<size_t>(size & (0 - size), 1, alignment);
  return (end_of_last + align - 1) / align * align;
}

// Besides the C library's, an image may call these of the plugin's. A site is the text "file:line",
// at one address for each line. A step is a number that grows along the function.
//
//   const Block *__ga_cpu_block()
//   void __ga_cpu_assert_fail(text, file, line, function, thread_x, thread_y, thread_z)
//   void __ga_cpu_trap(site, thread_x, thread_y, thread_z)
//   void __ga_cpu_missed_barrier(site, other_site)
//   void __ga_cpu_late_lanes(site)
//   __ga_printf, __ga_clock, __ga_malloc and __ga_free, as in the front end's primitives.h
//
// And in Form::threads:
//
//   uint32_t __ga_cpu_barrier(site, predicate)            the count of those that are true
//   uint32_t __ga_cpu_shuffle(step, mask, value, lane)
//   uint32_t __ga_cpu_ballot(step, mask, predicate)
//   uint32_t __ga_cpu_converge(step)                      the lanes that go on from here together
//   void __ga_cpu_spin(goes_round)                        ends a round of a loop that may be a wait

} // namespace ga::host_image
