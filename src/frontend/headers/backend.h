// Stands in for the library's header of this name, so that device code can read backend_checks.h.
#pragma once

#define GPUARRAY_BEGIN_C
#define GPUARRAY_END_C

typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
