/** @file Discrete Fourier transforms, under the rules of array.h. */
#ifndef GPUARRAY_FFT_H
#define GPUARRAY_FFT_H

#include <gpuarray/array.h>

GPUARRAY_BEGIN_C

#define GA_FFT_INVERSE 0x1
/** The signal is real, and its spectrum has the first n / 2 + 1 values on the last listed axis. */
#define GA_FFT_REAL 0x2

/** Which direction is divided by the number of values. */
typedef enum gpufft_norm {
  GA_FFT_NORM_BACKWARD = 0,
  GA_FFT_NORM_ORTHO = 1, /**< Both, by its square root. */
  GA_FFT_NORM_FORWARD = 2
} gpufft_norm;

/**
 * Makes the transform over `count` axes, in C order, as NumPy's fftn() and its kin do. `sizes` has
 * the signal's size on each, to which `a` is cut or padded with zeros; NULL leaves `a` as it is. A
 * new shape blocks for a plan. Without the device's FFT library it is a GA_LOAD_ERROR or a
 * GA_DEVSUP_ERROR. A graph cannot record it.
 */
GPUARRAY_PUBLIC int GpuArray_fft(GpuArray *res, const GpuArray *a, unsigned int count,
                                 const unsigned int *axes, const size_t *sizes, int flags,
                                 int norm);

GPUARRAY_END_C

#endif
