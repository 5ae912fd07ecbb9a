/** @file Error codes. gpucontext_error() gives the message that goes with one. */
#ifndef GPUARRAY_ERROR_H
#define GPUARRAY_ERROR_H

#include <gpuarray/config.h>

GPUARRAY_BEGIN_C

enum ga_error {
  GA_NO_ERROR = 0,
  GA_MEMORY_ERROR = 1,      /**< The host or the device is out of memory. */
  GA_VALUE_ERROR = 2,       /**< An argument is NULL, unknown, mismatched or out of range. */
  GA_IMPL_ERROR = 3,        /**< A compiler or a driver reported a failure. */
  GA_INVALID_ERROR = 4,     /**< Not possible in this state, such as after a reset or a fork. */
  GA_UNSUPPORTED_ERROR = 5, /**< The library does not offer this. */
  GA_SYS_ERROR = 6,         /**< A file or another resource of the system failed. */
  GA_RUN_ERROR = 7,         /**< Work failed while it ran on the device. */
  GA_DEVSUP_ERROR = 8,      /**< This device or backend has no such feature. */
  GA_READONLY_ERROR = 9,    /**< The device would write to read-only memory. */
  GA_WRITEONLY_ERROR = 10,  /**< The device would read write-only memory. */
  GA_BLAS_ERROR = 11,       /**< The BLAS library failed. */
  GA_UNALIGNED_ERROR = 12,  /**< An offset is not aligned as the device needs. */
  GA_COPY_ERROR = 13,       /**< A copy is needed, and was forbidden. */
  GA_NODEV_ERROR = 14,      /**< There is no such device. */
  GA_MISC_ERROR = 15,       /**< None of the others. */
  GA_COMM_ERROR = 16,       /**< The collectives library failed. */
  GA_XLARGE_ERROR = 17,     /**< The input is past a limit of the library. */
  GA_LOAD_ERROR = 18,       /**< A plugin, a driver or a compiler could not be loaded. */
  GA_TYPE_ERROR = 19,       /**< An operation is not offered for its operands' types. */
  GA_INDEX_ERROR = 20,      /**< An index is outside its array, or does not suit it. */
  GA_OVERFLOW_ERROR = 21,   /**< A number does not fit the type that it must take. */
  GA_KERNEL_ERROR = 22      /**< A checked kernel made a mistake. The context lives on. */
};

/** A fixed description of a code. Never NULL. */
GPUARRAY_PUBLIC const char *gpuarray_error_str(int err);

GPUARRAY_END_C

#endif
