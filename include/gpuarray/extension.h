/**
 * @file Functions of one backend, which are asked for by name.
 *
 * ext_cuda.h declares those of CUDA. Those of OpenCL are:
 *
 *     gpucontext *cl_make_ctx(cl_context context, int flags);  retains a context of one device
 *     cl_command_queue cl_get_stream(gpucontext *ctx);         borrowed
 *     gpudata *cl_make_buf(gpucontext *ctx, cl_mem memory);    retains the memory
 *     cl_mem cl_get_buf(gpudata *buffer);                      borrowed
 *
 * One that fails returns NULL, 0 or an error code, and gpucontext_error() gives the message.
 */
#ifndef GPUARRAY_EXTENSIONS_H
#define GPUARRAY_EXTENSIONS_H

#include <gpuarray/config.h>

GPUARRAY_BEGIN_C

/** For cuda_make_ctx: the CUcontext stays the caller's, and must outlive the library's use. */
#define GPUARRAY_CUDA_CTX_NOFREE 0x10000000

/** For cuda_wait and cuda_record: what the caller's own work does with the buffer. */
#define GPUARRAY_CUDA_WAIT_READ 0x10000
#define GPUARRAY_CUDA_WAIT_WRITE 0x20000

/** Names device memory to another process of the same machine. */
typedef struct _GpuArrayIpcMemHandle {
  char priv[64];
} GpuArrayIpcMemHandle;

/** The address of a function, or NULL for an unknown name. It starts no driver. */
GPUARRAY_PUBLIC void *gpuarray_get_extension(const char *name);

GPUARRAY_END_C

#endif
