#include <gpuarray/version.h>

const char *gpuarray_version() { return GPUARRAY_VERSION; }
