/** @file CUDA's extensions. Each source file that uses them calls setup_ext_cuda() first. */
#ifndef LIBGPU_EXT_CUDA
#define LIBGPU_EXT_CUDA

#include <cuda.h>
#include <gpuarray/buffer.h>
#include <gpuarray/extension.h>

GPUARRAY_BEGIN_C

/** Makes the context's CUcontext current on this thread until cuda_exit. The pairs nest. */
static void (*cuda_enter)(gpucontext *ctx);
static void (*cuda_exit)(gpucontext *ctx);

/**
 * A context in the caller's CUcontext. Without GPUARRAY_CUDA_CTX_NOFREE, the library destroys the
 * CUcontext in the end, or gives up the caller's reference if it is a primary one.
 */
static gpucontext *(*cuda_make_ctx)(CUcontext native, int flags);

/** The default stream of a gpucontext, borrowed. */
static CUstream (*cuda_get_stream)(void *ctx);

/** A buffer of a gpucontext over memory that stays the caller's. */
static gpudata *(*cuda_make_buf)(void *ctx, CUdeviceptr address, size_t size);

/** The buffer's size in bytes. */
static size_t (*cuda_get_sz)(gpudata *buffer);

/** Call these before and after queueing work of your own on the context's default stream. */
static int (*cuda_wait)(gpudata *buffer, int flags);
static int (*cuda_record)(gpudata *buffer, int flags);

/** Waits for the buffer's work, and names it. Keep the buffer while another process has it open. */
static int (*cuda_get_ipc_handle)(gpudata *buffer, GpuArrayIpcMemHandle *handle);

/** A buffer of the first `size` bytes of another process's. Releasing it closes the handle. */
static gpudata *(*cuda_open_ipc_handle)(gpucontext *ctx, GpuArrayIpcMemHandle *handle, size_t size);

static inline void setup_ext_cuda(void) {
#define GPUARRAY_FIND(name) name = __extension__(__typeof__(name)) gpuarray_get_extension(#name)
  GPUARRAY_FIND(cuda_enter);
  GPUARRAY_FIND(cuda_exit);
  GPUARRAY_FIND(cuda_make_ctx);
  GPUARRAY_FIND(cuda_get_stream);
  GPUARRAY_FIND(cuda_make_buf);
  GPUARRAY_FIND(cuda_get_sz);
  GPUARRAY_FIND(cuda_wait);
  GPUARRAY_FIND(cuda_record);
  GPUARRAY_FIND(cuda_get_ipc_handle);
  GPUARRAY_FIND(cuda_open_ipc_handle);
#undef GPUARRAY_FIND
}

GPUARRAY_END_C

#endif
