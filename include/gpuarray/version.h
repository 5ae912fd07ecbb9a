/** @file The project's version. */
#ifndef GPUARRAY_VERSION_H
#define GPUARRAY_VERSION_H

#include <gpuarray/config.h>

GPUARRAY_BEGIN_C

/** Of these headers. The builds of the library and of the Python package read it here. */
#define GPUARRAY_VERSION "1.0.0"

/** The GPUARRAY_VERSION of the library that is loaded. */
GPUARRAY_PUBLIC const char *gpuarray_version(void);

GPUARRAY_END_C

#endif
