/**
 * @file NumPy's operations on arrays, by their names, and under the rules of array.h.
 *
 * Types, broadcasting and special values are NumPy's. Each `out` is either a zeroed struct, in
 * which the result is made, or an array that receives it. Types that do not suit are a
 * GA_TYPE_ERROR. The first use of an operation on new types blocks for a build.
 */
#ifndef GPUARRAY_OPERATIONS_H
#define GPUARRAY_OPERATIONS_H

#include <gpuarray/array.h>
#include <gpuarray/reduction.h>

#include <stdint.h>

GPUARRAY_BEGIN_C

/** An array, or a number from the host. */
typedef struct gpuoperand {
  const GpuArray *array; /**< NULL for a number, which the other fields give. */
  int typecode;          /**< GA_LONGLONG is for a weak integer past 64 bits, given in `real`. */
  int weak;              /**< Like Python's numbers, it takes its size from the other operands. */
  int64_t integer;       /**< The value of a bool or an integer. A GA_ULONG gives its bits. */
  double real;           /**< The value of any other type. */
  double imag;
} gpuoperand;

/**
 * Queues an elementwise operation, such as "add", "sqrt" or "where", on `count` operands. One of
 * them, or `out`, is an array. A result is cast to an `out` of its own kind or a higher one. A weak
 * integer that the type cannot hold is a GA_OVERFLOW_ERROR. A power of signed integers blocks to
 * check an array of exponents, of which none may be negative.
 */
GPUARRAY_PUBLIC int GpuArray_apply(GpuArray *out, const char *operation, unsigned int count,
                                   const gpuoperand *operands);

/** The names of those operations, from `index` 0 on. NULL after the last. */
GPUARRAY_PUBLIC const char *gpuarray_operation_name(unsigned int index);

/**
 * Gives the type of an operation's result or, for NULL, the type that the operands meet in. A
 * number that is not weak counts as an array of its type does.
 */
GPUARRAY_PUBLIC int gpuarray_result_type(int *typecode, const char *operation, unsigned int count,
                                         const gpuoperand *operands);

/** In place of a type code: the one that NumPy would choose. */
#define GA_DEFAULT_TYPE (-2)

/**
 * Queues a gpureduce_op over `axis_count` axes, which the result loses or, with `keepdims`, keeps
 * at a size of 1. A sum, product or mean is worked out in `typecode`; the others take only
 * GA_DEFAULT_TYPE.
 */
GPUARRAY_PUBLIC int GpuArray_apply_reduction(GpuArray *out, const GpuArray *a, int op,
                                             unsigned int axis_count, const unsigned int *axes,
                                             int typecode, int keepdims);

/**
 * Queues the running totals of GA_REDUCE_SUM or GA_REDUCE_PROD along `*axis`. With NULL they run
 * through all elements in C order, and the result is a vector.
 */
GPUARRAY_PUBLIC int GpuArray_accumulate(GpuArray *out, const GpuArray *a, int op,
                                        const unsigned int *axis, int typecode);

/** Queues setting each element to its position in C order: 0, 1, 2 and so on. */
GPUARRAY_PUBLIC int GpuArray_iota(GpuArray *a);

typedef enum gpuindex_kind {
  GA_INDEX_SLICE = 0,    /**< Python's start:stop:step. INT64_MIN and INT64_MAX are open ends. */
  GA_INDEX_POSITION = 1, /**< The element `start`. The axis is dropped. */
  GA_INDEX_NEW_AXIS = 2, /**< A new axis of size 1. */
  GA_INDEX_ELLIPSIS = 3  /**< All the axes that the other items leave. */
} gpuindex_kind;

/** One item of an index. Negative places count from the end, and a slice is cut to its axis. */
typedef struct gpuindex {
  int kind;
  int64_t start;
  int64_t stop;
  int64_t step;
} gpuindex;

/** Makes the view that NumPy gives for `count` items. A bad position is a GA_INDEX_ERROR. */
GPUARRAY_PUBLIC int GpuArray_slice(GpuArray *view, const GpuArray *a, unsigned int count,
                                   const gpuindex *items);

/** Makes a read-only view that repeats the elements of `a` to fill a shape. */
GPUARRAY_PUBLIC int GpuArray_broadcast_to(GpuArray *view, const GpuArray *a, unsigned int nd,
                                          const size_t *dims);

/** Makes a view of the same bytes as another type. If its size differs, so does the last axis. */
GPUARRAY_PUBLIC int GpuArray_reinterpret(GpuArray *view, const GpuArray *a, int typecode);

/** Allocates an array of the shape of `a`, without gaps, and with its axes in the same order. */
GPUARRAY_PUBLIC int GpuArray_empty_like(GpuArray *res, const GpuArray *a, int typecode);

GPUARRAY_END_C

#endif
