/** @file Run an expression on each element of arrays of any layout. */
#ifndef GPUARRAY_ELEMWISE_H
#define GPUARRAY_ELEMWISE_H

#include <gpuarray/buffer.h>

GPUARRAY_BEGIN_C

/** An expression, with the kernels that were built for it. Threads may share it. */
typedef struct _GpuElemwise GpuElemwise;

/** A variable of the expression. `ga_position` is another: the element's index in C order. */
typedef struct _gpuelemwise_arg {
  const char *name; /**< A C identifier that does not begin with ga_ or GA_. */
  int typecode;     /**< Of the scalar, or of the array's elements. */
  int flags;        /**< GE_SCALAR, or either or both of GE_READ and GE_WRITE. */
} gpuelemwise_arg;

#define GE_SCALAR 0x0001 /**< A value from the host. */
#define GE_READ 0x0002   /**< The variable starts as the array's element. */
#define GE_WRITE 0x0004  /**< The variable is stored in the array's element. */
#define GE_RAW 0x0008    /**< With those two: it points to a C-contiguous array, of any shape. */

#define GE_NOADDR64 0x0001    /**< Has no effect: kernels are built as layouts need them. */
#define GE_CONVERT_F16 0x0002 /**< Variables of GA_HALF and GA_BFLOAT16 are floats. */

/**
 * Compiles `expr`, which is statements in the dialect of cluda.h, after `preamble` or NULL. All of
 * it is copied. Blocks. `nd` has no effect. `flags` is 0 or GE_CONVERT_F16. Returns NULL on
 * failure, and gpucontext_error() then gives the cause, with the compiler's log.
 */
GPUARRAY_PUBLIC GpuElemwise *GpuElemwise_new(gpucontext *ctx, const char *preamble,
                                             const char *expr, unsigned int n,
                                             gpuelemwise_arg *args, unsigned int nd, int flags);

/** GpuElemwise_new() with an error code. An expression that does not compile is a GA_IMPL_ERROR. */
GPUARRAY_PUBLIC int GpuElemwise_build(GpuElemwise **ge, gpucontext *ctx, const char *preamble,
                                      const char *expr, unsigned int n, const gpuelemwise_arg *args,
                                      int flags);

/** Releases it, or NULL. Its work may still be running. */
GPUARRAY_PUBLIC void GpuElemwise_free(GpuElemwise *ge);

#define GE_BROADCAST 0x0100  /**< An input's axes of size 1 repeat. */
#define GE_NOCOLLAPSE 0x0200 /**< Has no effect. */
#define GE_PADSHAPE 0x0400   /**< An array with fewer axes gets leading ones of size 1. */
#define GE_ALLOCATE 0x0800   /**< A zeroed output that is not read is made, in the inputs' order. */

/**
 * Queues the expression. `args` has a GpuArray * for each array, and the address of each scalar.
 * Arrays have the declared types and, unless `flags` allow otherwise, one shape. They may overlap,
 * as in array.h. A new kind of layout blocks for a build.
 */
GPUARRAY_PUBLIC int GpuElemwise_call(GpuElemwise *ge, void **args, int flags);

GPUARRAY_END_C

#endif
