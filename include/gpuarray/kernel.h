/** @file Compile a kernel, choose its shape, and launch it. */
#ifndef GPUARRAY_KERNEL_H
#define GPUARRAY_KERNEL_H

#include <gpuarray/array.h>
#include <gpuarray/buffer.h>
#include <gpuarray/util.h>

GPUARRAY_BEGIN_C

/** A kernel. The caller owns the struct, and GpuKernel_clear() releases what it holds. */
typedef struct _GpuKernel {
  gpukernel *k;
  void **args; /**< Reserved. */
} GpuKernel;

/**
 * Compiles `count` strings, joined end to end, and takes the kernel `name`. Blocks. A string ends
 * at its NUL where `lens` is NULL or holds 0. `types` has a code for each parameter, GA_BUFFER for
 * a pointer; a list that would misread the arguments is a GA_VALUE_ERROR, as is an unknown name.
 * `flags` are GA_USE_*.
 *
 * A source that does not compile is a GA_IMPL_ERROR, and *err_str is then the compiler's log, to be
 * released with free(); otherwise it is set to NULL. On failure *k is zeroed.
 */
GPUARRAY_PUBLIC int GpuKernel_init(GpuKernel *k, gpucontext *ctx, unsigned int count,
                                   const char **strs, const size_t *lens, const char *name,
                                   unsigned int argcount, const int *types, int flags,
                                   char **err_str);

/** Releases the kernel and zeroes the struct, which may be zeroed already. */
GPUARRAY_PUBLIC void GpuKernel_clear(GpuKernel *k);

/** The kernel's context, borrowed. NULL for a zeroed struct. */
GPUARRAY_PUBLIC gpucontext *GpuKernel_context(GpuKernel *k);

/** Sets argument `i`: a gpudata *, which is kept alive, or a value's address, which is copied. */
GPUARRAY_PUBLIC int GpuKernel_setarg(GpuKernel *k, unsigned int i, void *val);

/**
 * Chooses `*gs` blocks of `*ls` threads for `n` elements. A nonzero value is kept, and the other is
 * chosen to suit it. Given *gs = 0, the shape covers n and has no idle block or cluster; only a
 * GA_USE_GRID_STRIDE kernel may get fewer threads. An n that no grid covers is a GA_VALUE_ERROR.
 */
GPUARRAY_PUBLIC int GpuKernel_sched(GpuKernel *k, size_t n, size_t *gs, size_t *ls);

/**
 * Queues `gs` blocks of `ls` threads in `n` dimensions, 1 to 3, with `shared` bytes of dynamic
 * shared memory. `args` holds what GpuKernel_setarg() takes, for this launch alone; NULL means the
 * arguments that were set. A bad argument or shape is a GA_VALUE_ERROR, and nothing runs.
 */
GPUARRAY_PUBLIC int GpuKernel_call(GpuKernel *k, unsigned int n, const size_t *gs, const size_t *ls,
                                   size_t shared, void **args);

/** The same as gpucontext_error(). `k` may be NULL, or a kernel whose init failed. */
GPUARRAY_PUBLIC const char *GpuKernel_error(const GpuKernel *k, int err);

GPUARRAY_END_C

#endif
