/** @file Arrays that are cleared when the test ends, and their elements on the host. */
#pragma once

#include "harness/harness.h"

#define AXES(...) ((unsigned int[]){__VA_ARGS__})
#define STEPS(...) ((ssize_t[]){__VA_ARGS__})
/** A number of dimensions, and their list. */
#define SHAPE(...) COUNT(SIZES(__VA_ARGS__)), SIZES(__VA_ARGS__)

/** A zeroed struct. */
GpuArray *no_array(void);
/** In C order, with the elements at `data`, or zeros for NULL. */
GpuArray *array_of(int typecode, unsigned int nd, const size_t *dims, const void *data);
/** In C order, with seeded whole numbers from 0 to 99, of an integer type or GA_FLOAT. */
GpuArray *random_array(int typecode, unsigned int nd, const size_t *dims, uint64_t seed);
/** A view of the buffer of `base`. The offset and the strides count elements. */
GpuArray *strided(const GpuArray *base, size_t offset, unsigned int nd, const size_t *dims,
                  const ssize_t *strides);
GpuArray *transposed(const GpuArray *a);

size_t element_count(const GpuArray *a);
/** The offset in bytes of the element that is `number` in C order. */
size_t offset_of(const GpuArray *a, size_t number);
/** The elements in C order, found on the host in a copy of the whole buffer. */
void *elements(const GpuArray *a);
/** The same as doubles, for the types of random_array(). */
double *numbers(const GpuArray *a);
/** Fails unless numbers() are these. */
void check_numbers(const GpuArray *a, const double *expected, const char *what);
#define HOLDS(a, ...) check_numbers(a, (double[]){__VA_ARGS__}, #a)
