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

/** A kernel in OpenCL C. Each `needs_` is "", or tells where and why; it is then under an #if. */
typedef struct ga_translated_kernel {
  size_t struct_size;
  const char *symbol; /**< As in its ga_kernel_info. */
  const char *entry;  /**< Its name in OpenCL C. */
  /** The symbols of the variables that it takes as further buffers. The list ends with NULL. After
      them it takes its dynamic shared memory, if it uses that. */
  const char *const *variables;
  const char *needs_doubles;
  const char *needs_warps;
  const char *needs_extension; /**< Atomics on 64 bits, or a clock. */
  /** Whether it has an assert or a trap. If GA_REPORTS_FAILURES is defined, it then takes a pointer
      to a ga_fault_report and a uint64_t for its `kernel`, after the variables. Else it prints. */
  size_t may_fail;
} ga_translated_kernel;

/** Takes what a translation tells besides what goes to its ga_sink, and copies it. */
typedef struct ga_translation_sink {
  size_t struct_size;
  void *self;
  void (*kernel)(void *self, const ga_translated_kernel *kernel);
  /** Zeros follow the initial bytes. */
  void (*variable)(void *self, const char *symbol, size_t size, const void *initial,
                   size_t initial_size);
} ga_translation_sink;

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
  const char *dialect; /**< The text of cluda.h. */
  /** The image is OpenCL C 1.2, for any device. A kernel that it leaves out has a `problem`. */
  int (*to_opencl)(const ga_build *build, const ga_sink *sink, const ga_translation_sink *details);
  /**
   * The same from OpenCL C, for a build with GA_BUILD_CHECKED. Its options are a driver's, and
   * `-cl-ext=+NAME` for each extension of the device. The sink's signatures are not OpenCL's.
   */
  int (*check_opencl)(const ga_build *build, const ga_sink *sink,
                      const ga_translation_sink *details);
  /** The image is for the CPU plugin, and the architecture one such as "x86-64-v3". */
  int (*to_host)(const ga_build *build, const ga_sink *sink);
} ga_frontend;

GPUARRAY_END_C

#endif
