/**
 * @file Sorting, searching and counting, under the rules of array.h.
 *
 * Each function makes its results, in C order. Positions and counts are GA_LONG. The order is
 * NumPy's: the two zeros are equal, NaN is last, and complex numbers go by their real parts first.
 */
#ifndef GPUARRAY_SORTING_H
#define GPUARRAY_SORTING_H

#include <gpuarray/array.h>

GPUARRAY_BEGIN_C

/**
 * Queues a stable sort along an axis. It gives the values, their former positions, or both; the
 * other pointer may be NULL. NaN is last in a `descending` order too.
 */
GPUARRAY_PUBLIC int GpuArray_sort(GpuArray *values, GpuArray *positions, const GpuArray *a,
                                  unsigned int axis, int descending);

/** Queues a search for where `values` go in a sorted vector: before equal ones, unless `right`. */
GPUARRAY_PUBLIC int GpuArray_searchsorted(GpuArray *res, const GpuArray *sorted,
                                          const GpuArray *values, int right);

/**
 * Gives the distinct values of `a`, sorted. Each other result may be NULL: where each value first
 * is in C order; for each element, the position of its value; and how often each value occurs.
 * With `equal_nan`, all NaNs are one value. Blocks.
 */
GPUARRAY_PUBLIC int GpuArray_unique(GpuArray *values, GpuArray *firsts, GpuArray *inverse,
                                    GpuArray *counts, const GpuArray *a, int equal_nan);

/**
 * Queues the quantiles along an axis, for `count` fractions from 0 to 1, by linear interpolation.
 * The result has the type of a mean. Its first axis is for the fractions. Any NaN gives NaN.
 */
GPUARRAY_PUBLIC int GpuArray_quantile(GpuArray *res, const GpuArray *a, unsigned int axis,
                                      size_t count, const double *fractions);

/**
 * Counts each number from 0 on in a vector, in at least `least` bins. With `weights`, which may be
 * NULL, it adds those up as GA_DOUBLE. A negative number is a GA_VALUE_ERROR. Blocks.
 */
GPUARRAY_PUBLIC int GpuArray_bincount(GpuArray *res, const GpuArray *a, const GpuArray *weights,
                                      size_t least);

/**
 * Queues a count of the elements from each of the sorted `edges` up to the next. The last bin
 * includes its upper edge. With `weights`, which may be NULL, it gives their sums in their type.
 */
GPUARRAY_PUBLIC int GpuArray_histogram(GpuArray *res, const GpuArray *a, const GpuArray *edges,
                                       const GpuArray *weights);

GPUARRAY_END_C

#endif
