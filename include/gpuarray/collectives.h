/**
 * @file Collectives on arrays of any strides, under the terms of buffer_collectives.h.
 *
 * `src` and `dest` have one type. Their shapes must fit, leaving out axes of size 1, unless one of
 * them is flat and holds the other's elements in C order. Elements meet by their indices, so the
 * ranks' layouts may differ.
 *
 * A gather or scatter goes along the first axis or the last, whichever the shapes fit. Both fit a
 * stack whose every side is the number of ranks. There it is the first, unless `src` is in Fortran
 * order, as pygpu expects.
 */
#ifndef GPUARRAY_COLLECTIVES_H
#define GPUARRAY_COLLECTIVES_H

#include <gpuarray/array.h>
#include <gpuarray/buffer_collectives.h>

GPUARRAY_BEGIN_C

/** Combines every rank's `src` into the `dest` of `root`. No other `dest` is used. */
GPUARRAY_PUBLIC int GpuArray_reduce(const GpuArray *src, GpuArray *dest, int opcode, int root,
                                    gpucomm *comm);

/** GpuArray_reduce() for a rank that is not `root`. */
GPUARRAY_PUBLIC int GpuArray_reduce_from(const GpuArray *src, int opcode, int root, gpucomm *comm);

/** Combines every rank's `src` into every rank's `dest`. */
GPUARRAY_PUBLIC int GpuArray_all_reduce(const GpuArray *src, GpuArray *dest, int opcode,
                                        gpucomm *comm);

/**
 * Combines every rank's `src`, cuts the result along its first or last axis,
 * and gives each rank its part.
 */
GPUARRAY_PUBLIC int GpuArray_reduce_scatter(const GpuArray *src, GpuArray *dest, int opcode,
                                            gpucomm *comm);

/** Copies the array of `root` to every other rank. */
GPUARRAY_PUBLIC int GpuArray_broadcast(GpuArray *array, int root, gpucomm *comm);

/** Stacks or joins every rank's `src` along the first or last axis of `dest`. */
GPUARRAY_PUBLIC int GpuArray_all_gather(const GpuArray *src, GpuArray *dest, gpucomm *comm);

GPUARRAY_END_C

#endif
