/**
 * @file Reductions and cumulative sums, under the rules of array.h.
 *
 * On one device, the same values in the same layout give the same bits every time. A reduction's
 * output has the input's shape, either without the reduced axes or with a size of 1 for each.
 */
#ifndef GPUARRAY_REDUCTION_H
#define GPUARRAY_REDUCTION_H

#include <gpuarray/array.h>
#include <gpuarray/elemwise.h>

GPUARRAY_BEGIN_C

/** NumPy's reductions. NaN is both least and greatest, and no elements have neither. */
typedef enum gpureduce_op {
  GA_REDUCE_SUM = 0,
  GA_REDUCE_PROD = 1,
  GA_REDUCE_MAX = 2,
  GA_REDUCE_MIN = 3,
  GA_REDUCE_ARGMIN = 4, /**< The position of the first least element, in any integer that fits. */
  GA_REDUCE_ARGMAX = 5,
  GA_REDUCE_ANY = 6,
  GA_REDUCE_ALL = 7,
  GA_REDUCE_MEAN = 8 /**< Its output is a real or complex type. */
} gpureduce_op;

/**
 * Queues a gpureduce_op over `axis_count` axes of `a`, which may be none. Sums, products and means
 * are worked out in the type of `out`, or in float for GA_HALF. A maximum or minimum is refused
 * where an integer `out` might not hold it, or a real one is given complex numbers. A position
 * counts through the reduced axes in the order of the list, the last one fastest.
 */
GPUARRAY_PUBLIC int GpuArray_reduce_axes(GpuArray *out, const GpuArray *a, int op,
                                         unsigned int axis_count, const unsigned int *axes);

/** Queues the running sums along `axis`, in the type of `out`, which has the shape of `a`. */
GPUARRAY_PUBLIC int GpuArray_cumsum(GpuArray *out, const GpuArray *a, unsigned int axis);

/** A reduction of the caller's own, with the kernels that were built for it. */
typedef struct GpuReduction GpuReduction;

/** Its text is in the dialect of cluda.h, where variables of type GA_HALF are floats. */
typedef struct gpureduction_source {
  size_t struct_size;
  const gpuelemwise_arg *args; /**< Each is GE_SCALAR, GE_READ or GE_WRITE. */
  unsigned int arg_count;
  int total_type;       /**< The typecode of `a` and `b`. A registered struct will do. */
  const char *map;      /**< An element's value, from the inputs, scalars and ga_position. */
  const char *combine;  /**< The total of `a` and `b`. It is associative and commutative. */
  const char *identity; /**< The total of no elements. It may be combined any number of times. */
  const char *finish;   /**< Statements that set the outputs from `a`, scalars and ga_count. */
  const char *preamble; /**< Or NULL. Without `finish`, each output is `a`. */
} gpureduction_source;

/** Copies the source and compiles it. Blocks. One that does not compile is a GA_IMPL_ERROR. */
GPUARRAY_PUBLIC int GpuReduction_build(GpuReduction **reduction, gpucontext *ctx,
                                       const gpureduction_source *source);

/** Releases it, or NULL. Its work may still be running. */
GPUARRAY_PUBLIC void GpuReduction_free(GpuReduction *reduction);

/** Queues it over axes of the inputs, which are broadcast. `args` is as in GpuElemwise_call(). */
GPUARRAY_PUBLIC int GpuReduction_call(GpuReduction *reduction, void **args, unsigned int axis_count,
                                      const unsigned int *axes);

GPUARRAY_END_C

#endif
