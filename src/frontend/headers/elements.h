// Stands in for the header of a host library, which brings in the types of its elements.
#pragma once

#include <gpuarray/bfloat16.h>
#include <gpuarray/c_library.h>
#include <gpuarray/complex.h>
#include <gpuarray/runtime.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#define __GA_CALLBACKS(letter, T) \
  typedef T (*cufftCallbackLoad##letter)(void *, size_t, void *, void *); \
  typedef void (*cufftCallbackStore##letter)(void *, size_t, T, void *, void *);
__GA_CALLBACKS(C, cufftComplex) __GA_CALLBACKS(Z, cufftDoubleComplex)
__GA_CALLBACKS(R, cufftReal) __GA_CALLBACKS(D, cufftDoubleReal)
