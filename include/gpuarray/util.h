/** @file The table of types, helpers for elementwise kernels, and half precision on the host. */
#ifndef GPUARRAY_UTIL
#define GPUARRAY_UTIL

#include <gpuarray/elemwise.h>
#include <gpuarray/types.h>
#include <string.h>

GPUARRAY_BEGIN_C

/**
 * Adds a type, such as a struct that a kernel takes by value, and sets its typecode. The library
 * keeps the pointer. Returns the code, or -1 with the error in *ret, which may be NULL.
 */
GPUARRAY_PUBLIC int gpuarray_register_type(gpuarray_type *t, int *ret);

/** The type with this code. For an unknown code its cluda_name is NULL and its size is 0. */
GPUARRAY_PUBLIC const gpuarray_type *gpuarray_get_type(int typecode);

/** The size of a type in bytes, or 0 for an unknown code. */
GPUARRAY_PUBLIC size_t gpuarray_get_elsize(int typecode);

/** The GA_USE_* flags that a kernel needs for a list of type codes, which ends with -1. */
GPUARRAY_PUBLIC int gpuarray_type_flags(int init, ...);

/** The same for the types of `n` arguments. */
GPUARRAY_PUBLIC int gpuarray_type_flagsa(unsigned int n, gpuelemwise_arg *arg);

/**
 * Drops axes of size 1, and joins neighbours that each of `n` arrays runs through with one stride.
 * It changes *nd, `dim` and each list of `strs` that is not NULL, and never takes the last axis.
 */
GPUARRAY_PUBLIC void gpuarray_elemwise_collapse(unsigned int n, unsigned int *nd, size_t *dim,
                                                ssize_t **strs);

/** The bits of an IEEE 754 binary16 number. */
typedef struct _ga_half_t {
  uint16_t h;
} ga_half_t;

/** The nearest half; a tie goes to the even one. */
static inline ga_half_t ga_float2half(float f) {
  uint32_t bits;
  memcpy(&bits, &f, sizeof bits);
  const uint32_t magnitude = bits & 0x7fffffffU;
  const uint32_t exponent = magnitude >> 23;
  uint32_t half = 0;
  if (magnitude > 0x7f800000U) {
    half = 0x7e00U;
  } else if (exponent > 142) {
    half = 0x7c00U;
  } else if (exponent >= 102) {
    /* The leading one, and any carry from rounding, add to the exponent field. */
    const uint32_t digits = (magnitude & 0x7fffffU) | 0x800000U;
    const uint32_t dropped = exponent < 113 ? 126 - exponent : 13;
    const uint32_t nudge = (1U << (dropped - 1)) - 1 + ((digits >> dropped) & 1U);
    half = ((digits + nudge) >> dropped) + (exponent < 113 ? 0 : (exponent - 113) << 10);
  }
  const ga_half_t result = {(uint16_t)(half | ((bits >> 16) & 0x8000U))};
  return result;
}

GPUARRAY_END_C

#endif
