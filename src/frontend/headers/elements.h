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
