/**
 * @file Random numbers, under the rules of array.h.
 *
 * A generator's `state` is a contiguous vector of two GA_ULONG: a seed, and the number of the next
 * block of random.cuh's stream 0, which starts at 0. Each call moves it on, on the device, so a
 * graph that is run again draws new numbers. Elements are drawn in C order. Uniform numbers and
 * integers are the same on every device.
 */
#ifndef GPUARRAY_RANDOM_H
#define GPUARRAY_RANDOM_H

#include <gpuarray/array.h>

#include <stdint.h>

GPUARRAY_BEGIN_C

typedef enum gpudistribution {
  GA_RANDOM_UNIFORM = 0,    /**< From 0 up to 1, which it never gives. */
  GA_RANDOM_NORMAL = 1,     /**< With a mean of 0 and a deviation of 1. */
  GA_RANDOM_EXPONENTIAL = 2 /**< With a mean of 1. */
} gpudistribution;

/** Fills `out`, of GA_FLOAT or GA_DOUBLE, with `offset` + `scale` times a gpudistribution. */
GPUARRAY_PUBLIC int GpuArray_random(GpuArray *out, GpuArray *state, int distribution, double offset,
                                    double scale);

/** Fills `out` with integers from `low` to `low` + `range`, both included. A GA_ULONG gives bits.
 */
GPUARRAY_PUBLIC int GpuArray_random_integers(GpuArray *out, GpuArray *state, int64_t low,
                                             uint64_t range);

GPUARRAY_END_C

#endif
