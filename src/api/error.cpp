#include "core/error.hpp"

#include <gpuarray/kernel.h>

#include <iterator>

const char *gpuarray_error_str(int err) {
  // Clients of 0.7.6 may match its words. For GA_SYS_ERROR it had those of errno.
  static constexpr const char *descriptions[] = {"No error",
                                                 "Out of memory",
                                                 "Value invalid or out of range",
                                                 "Unknown device error",
                                                 "Invalid value or operation",
                                                 "Unsupported operation",
                                                 "A system call failed",
                                                 "Could not execute helper program",
                                                 "Device does not support operation",
                                                 "Buffer is read-only",
                                                 "Buffer is write-only",
                                                 "Error in BLAS call",
                                                 "Unaligned array",
                                                 "Copy is needed but disallowed by parameters",
                                                 "No devices are available",
                                                 "Undeterminate error",
                                                 "Error in collectives call",
                                                 "Input size too large for operation",
                                                 "Error loading library",
                                                 "The types do not suit",
                                                 "An index is out of range",
                                                 "A number does not fit its type",
                                                 "A kernel made a mistake"};
  static_assert(std::size(descriptions) == GA_KERNEL_ERROR + 1);
  return err >= 0 && err <= GA_KERNEL_ERROR ? descriptions[err] : "Unknown GA error";
}

const char *gpucontext_error(gpucontext *, int err) {
  const char *message = ga::last_message();
  return *message ? message : gpuarray_error_str(err);
}

const char *GpuKernel_error(const GpuKernel *, int err) { return gpucontext_error(nullptr, err); }
