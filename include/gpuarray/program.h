/**
 * @file Programs: sources that are built in the background, cached, and give kernels by name.
 *
 * A function that needs the result waits for the build, and returns its error if it failed.
 */
#ifndef GPUARRAY_PROGRAM_H
#define GPUARRAY_PROGRAM_H

#include <gpuarray/launch.h>

GPUARRAY_BEGIN_C

typedef struct gpuprogram gpuprogram;

typedef enum gpuprogram_flag {
  GA_PROGRAM_DEBUG = 0x1,     /**< Debug information, and no optimisation. */
  GA_PROGRAM_OWN_STREAM = 0x2 /**< Its kernels run on a stream of its own. */
} gpuprogram_flag;

/** What to build. Each list ends with NULL, or is NULL. All of it is copied. */
typedef struct gpusource {
  size_t struct_size;
  const char *const *strings; /**< The source, in pieces that are joined end to end, */
  const size_t *lengths;      /**< their lengths, where NULL or 0 means up to the NUL, */
  size_t string_count;        /**< and their number. */
  /** Without strings, the file to read. With them, their name in the log. Includes start here. */
  const char *path;
  const char *const *options;      /**< For the compiler. -I and -D work as the next two lists. */
  const char *const *include_dirs; /**< Searched after the including file's folder. */
  const char *const *defines;      /**< "NAME" or "NAME=value". */
  const char *const *headers;      /**< Name, text, name, text: searched before include_dirs. */
  const char *const *instances;    /**< C++ kernels to instantiate, such as "scale<float>". */
  const char *target;              /**< In place of a context: an architecture, such as "sm_90". */
  int flags;                       /**< gpuprogram_flag bits. */
  /** Further sources to link with it: each the name of one of `headers`, or else a file's path. */
  const char *const *link;
  /**
   * "cuda" or "opencl". With NULL it is the device's own, but on an OpenCL device a source whose
   * kernels are __global__ is CUDA C++. That is translated, which needs Clang.
   */
  const char *language;
} gpusource;

/**
 * Reads the source's files, starts a build, and returns at once. With `ctx` NULL it builds for
 * source->target and needs no GPU: that program can be described and saved, but not run.
 */
GPUARRAY_PUBLIC int gpuprogram_build(gpuprogram **program, gpucontext *ctx,
                                     const gpusource *source);

/** The strings last for the call. */
typedef void (*gpusource_visitor)(void *user, const char *name, const char *text);

/**
 * Calls `visit` with the name and text of each source, and of each file of the user's that it may
 * include. For what else it includes, such as cluda.h, a missing file or a macro, `text` is NULL.
 * Needs no device.
 */
GPUARRAY_PUBLIC int gpusource_files(const gpusource *source, gpusource_visitor visit, void *user);

/**
 * Loads a file from gpuprogram_save(), or PTX, a cubin or a fatbin, with no need of NVRTC. Blocks.
 * A damaged file, or one for another device, is a GA_VALUE_ERROR. `flags` are gpuprogram_flag bits.
 */
GPUARRAY_PUBLIC int gpuprogram_load(gpuprogram **program, gpucontext *ctx, const char *path,
                                    int flags);

/** Writes the built program and its signatures to one file, which appears whole or not at all. */
GPUARRAY_PUBLIC int gpuprogram_save(gpuprogram *program, const char *path);

/**
 * The OpenCL C, borrowed, of CUDA C++ that was built for the target "opencl". Such a program can
 * also be saved, and then loads on any OpenCL device, with no need of Clang.
 */
GPUARRAY_PUBLIC int gpuprogram_translation(gpuprogram *program, const char **text);

/** Gives up the caller's reference, without waiting. Its kernels and callbacks still work. */
GPUARRAY_PUBLIC void gpuprogram_release(gpuprogram *program);

/** Whether the build has ended, after waiting up to `timeout` seconds. Returns the build's error.
 */
GPUARRAY_PUBLIC int gpuprogram_poll(gpuprogram *program, double timeout, int *done);

/** Waits for the build. Returns GA_IMPL_ERROR if it did not compile; gpuprogram_log() says why. */
GPUARRAY_PUBLIC int gpuprogram_wait(gpuprogram *program);

/** Calls `callback` when the build has ended, even if it has already. */
GPUARRAY_PUBLIC int gpuprogram_notify(gpuprogram *program, gpucallback callback, void *user);

/** The compiler's errors and warnings, borrowed. Succeeds for a build that failed too. */
GPUARRAY_PUBLIC int gpuprogram_log(gpuprogram *program, const char **log);

/** Counts the kernels. A template counts for each instance that was built with the program. */
GPUARRAY_PUBLIC int gpuprogram_kernel_count(gpuprogram *program, unsigned int *count);

/** GpuKernel_info() for kernel `kernel` of the list, which is sorted by name. */
GPUARRAY_PUBLIC int gpuprogram_kernel_info(gpuprogram *program, unsigned int kernel,
                                           gpukernel_info *info);

/** GpuKernel_param() for a kernel of the list. */
GPUARRAY_PUBLIC int gpuprogram_kernel_param(gpuprogram *program, unsigned int kernel,
                                            unsigned int index, gpuparam *param);

/** GpuKernel_attribute() for a kernel of the list. With a target, as far as the compiler tells. */
GPUARRAY_PUBLIC int gpuprogram_kernel_attribute(gpuprogram *program, unsigned int kernel,
                                                int attribute, size_t *value);

/** GpuKernel_occupancy() for a kernel of the list. With a target, by the model alone. */
GPUARRAY_PUBLIC int gpuprogram_kernel_occupancy(gpuprogram *program, unsigned int kernel,
                                                size_t block, size_t shared,
                                                gpuoccupancy *occupancy);

/**
 * Makes a new handle to the kernel `name`, which keeps the program alive. `flags` are GA_USE_*. An
 * instance of a template that is not in the list is built now, unless the program has variables,
 * which it could not share. On failure *k is zeroed.
 */
GPUARRAY_PUBLIC int GpuKernel_from_program(GpuKernel *k, gpuprogram *program, const char *name,
                                           int flags);

/**
 * A buffer that is the __constant__ or __device__ variable `name`, for gpudata_read() and
 * gpudata_write(). It is ordered with the program's kernels. The caller releases it.
 */
GPUARRAY_PUBLIC int gpuprogram_variable(gpuprogram *program, const char *name, gpudata **variable);

/** The stream that its kernels run on, borrowed: its own, or the context's. */
GPUARRAY_PUBLIC int gpuprogram_stream(gpuprogram *program, gpustream **stream);

/** Makes a further stream, which the program owns and the caller borrows. */
GPUARRAY_PUBLIC int gpuprogram_add_stream(gpuprogram *program, int priority, gpustream **stream);

/** Counts the streams that the program owns, its default one among them if it has its own. */
GPUARRAY_PUBLIC int gpuprogram_stream_count(gpuprogram *program, unsigned int *count);

/** The disk cache as it is now, and this process's counters. */
typedef struct gpucache_info {
  size_t struct_size;
  const char *path;   /**< "" if it is off. Valid until the thread asks again. */
  size_t entries;     /**< On disk. */
  size_t bytes;       /**< On disk. */
  size_t limit;       /**< Past this many bytes, the least recently used entries go. */
  size_t memory_hits; /**< Builds answered from memory, or shared with one in flight. */
  size_t disk_hits;   /**< Builds answered from disk. */
  size_t compiles;    /**< Builds that ran a compiler. */
} gpucache_info;

/** Describes the cache of compiled programs. */
GPUARRAY_PUBLIC int gpuprogram_cache_info(gpucache_info *info);

/** Empties the cache, in memory and on disk. Tuning results stay. */
GPUARRAY_PUBLIC int gpuprogram_cache_clear(void);

GPUARRAY_END_C

#endif
