#include "core/error.hpp"

#include <gpuarray/kernel.h>

#include <iterator>

const char *gpuarray_error_str(int err) {
  static constexpr const char *descriptions[] = {"no error",
                                                 "out of memory",
                                                 "an argument has a wrong value",
                                                 "the compiler or the driver failed",
                                                 "not possible in this state",
                                                 "the library does not support this",
                                                 "a system call failed",
                                                 "work failed on the device",
                                                 "the device does not support this",
                                                 "the memory is read-only",
                                                 "the memory is write-only",
                                                 "the BLAS library failed",
                                                 "the data is not aligned",
                                                 "a copy is needed, and was forbidden",
                                                 "there is no such device",
                                                 "an error of no other kind",
                                                 "the collectives library failed",
                                                 "the input is too large",
                                                 "a library could not be loaded",
                                                 "the types do not suit",
                                                 "an index is out of range",
                                                 "a number does not fit its type",
                                                 "a kernel made a mistake"};
  static_assert(std::size(descriptions) == GA_KERNEL_ERROR + 1);
  return err >= 0 && err <= GA_KERNEL_ERROR ? descriptions[err] : "unknown error code";
}

const char *gpucontext_error(gpucontext *, int err) {
  const char *message = ga::last_message();
  return *message ? message : gpuarray_error_str(err);
}

const char *GpuKernel_error(const GpuKernel *, int err) { return gpucontext_error(nullptr, err); }
