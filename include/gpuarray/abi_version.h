#ifndef GPUARRAY_ABI_VERSION
/** The major version of the shared library times 1000, plus its minor version. */
#define GPUARRAY_ABI_VERSION 3000
#endif
