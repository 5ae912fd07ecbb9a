/**
 * @file The front end, which reads CUDA C++ with Clang. The core offers it to plugins as a service.
 * It follows the rules of backend.h.
 */
#ifndef GPUARRAY_BACKEND_FRONTEND_H
#define GPUARRAY_BACKEND_FRONTEND_H

#include <gpuarray/backend.h>

GPUARRAY_BEGIN_C

/** The name of the service ga_frontend. */
#define GA_FRONTEND_TABLE "frontend"

/** A function that needs Clang returns GA_LOAD_ERROR without it, and names the package. */
typedef struct ga_frontend {
  size_t struct_size;
  /** The message of the calling thread's last failure. */
  const char *(*error)(void);
  /** These two are as in a ga_backend that has GA_BACKEND_DEVICE_CODE. */
  int (*compiler_info)(const char **identity, const char *const **include_dirs);
  int (*own_header)(const char *name, ga_own_header *header);
  /** Reports a source's kernels and variables. The image is the text of its LLVM module. */
  int (*describe)(const ga_build *build, const ga_sink *sink);
} ga_frontend;

GPUARRAY_END_C

#endif
