/**
 * @file NumPy's indexing by arrays, under the rules of array.h.
 *
 * An index is `count` arrays, for the axes from `axis` on. One of integers takes one axis, and a
 * negative one counts from the end. One of GA_BOOL is a mask, which takes as many axes as it has,
 * and stands for the positions where it is true. The arrays are broadcast together, and their shape
 * takes the place of those axes. Calls block to count a mask and to check integers. One that is out
 * of range is a GA_INDEX_ERROR, and nothing is then stored.
 */
#ifndef GPUARRAY_INDEXING_H
#define GPUARRAY_INDEXING_H

#include <gpuarray/array.h>

GPUARRAY_BEGIN_C

/** The one array of integers counts through all axes from `axis` on, in C order. */
#define GA_INDICES_FLAT 0x1
/** Integers are not checked, so a graph can record the call. One out of range is passed over. */
#define GA_INDICES_VALID 0x2

/** Makes `a[index]`, in C order. */
GPUARRAY_PUBLIC int GpuArray_gather(GpuArray *res, const GpuArray *a, unsigned int axis,
                                    unsigned int count, const GpuArray *const *indices, int flags);

/** Sets `a[index]` to `values`, which are broadcast and cast. Of several for one, the last stays.
 */
GPUARRAY_PUBLIC int GpuArray_scatter(GpuArray *a, const GpuArray *values, unsigned int axis,
                                     unsigned int count, const GpuArray *const *indices, int flags);

/** Adds all of `values` to `a[index]`, in no fixed order. They are of its kind or a lower one. */
GPUARRAY_PUBLIC int GpuArray_scatter_add(GpuArray *a, const GpuArray *values, unsigned int axis,
                                         unsigned int count, const GpuArray *const *indices,
                                         int flags);

/** Makes a GA_LONG matrix, with a row for each axis, of where `a` is not zero. Blocks. */
GPUARRAY_PUBLIC int GpuArray_nonzero(GpuArray *res, const GpuArray *a);

GPUARRAY_END_C

#endif
