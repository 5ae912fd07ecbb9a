/** @file Copies on streams, host-visible and foreign memory, and the pool. */
#ifndef GPUARRAY_MEMORY_H
#define GPUARRAY_MEMORY_H

#include <gpuarray/stream.h>

GPUARRAY_BEGIN_C

/**
 * Queues a copy from the host. `src` must stay valid and unchanged until the copy is done. On CUDA
 * the call may block unless `src` is pinned.
 */
GPUARRAY_PUBLIC int gpudata_write_async(gpudata *dst, size_t offset, const void *src, size_t size,
                                        const gpuorder *order);

/** Queues a copy to the host, under the same terms as gpudata_write_async(). */
GPUARRAY_PUBLIC int gpudata_read_async(void *dst, gpudata *src, size_t offset, size_t size,
                                       const gpuorder *order);

/** gpudata_move() with an order. */
GPUARRAY_PUBLIC int gpudata_move_async(gpudata *dst, size_t dst_offset, gpudata *src,
                                       size_t src_offset, size_t size, const gpuorder *order);

/** Queues setting `size` bytes to the low byte of `value`. */
GPUARRAY_PUBLIC int gpudata_memset_async(gpudata *dst, size_t offset, size_t size, int value,
                                         const gpuorder *order);

/** Whether all work that uses the buffer is done, after waiting up to `timeout` seconds. */
GPUARRAY_PUBLIC int gpudata_poll(gpudata *buffer, double timeout, int *done);

/**
 * Makes a buffer of part of another, which it keeps alive. On OpenCL an offset that is not a
 * multiple of the device's base alignment is a GA_UNALIGNED_ERROR.
 */
GPUARRAY_PUBLIC int gpudata_view(gpudata **view, gpudata *buffer, size_t offset, size_t size);

/**
 * Says that the first `bytes` of a buffer that is no view are there only to align what follows. A
 * checked kernel that is given a view of the rest may not reach them.
 */
GPUARRAY_PUBLIC int gpudata_set_padding(gpudata *buffer, size_t bytes);

/**
 * Uses a CUdeviceptr or cl_mem that someone else owns. `flags` is 0, GA_BUFFER_READ_ONLY or
 * GA_BUFFER_WRITE_ONLY. `release`, unless NULL, gets `owner` on any thread once the buffer is
 * released and its work is done; it is not called if this function fails. Buffers of one
 * context that overlap are ordered with each other.
 */
GPUARRAY_PUBLIC int gpudata_wrap(gpudata **buffer, gpucontext *ctx, void *native, size_t size,
                                 int flags, void (*release)(void *owner), void *owner);

/**
 * Orders foreign work that reads the buffer, or `writes` it, on `stream` (NULL: the context's).
 * Call it before queueing that work, to wait for the library's, and after, to be waited for.
 */
GPUARRAY_PUBLIC int gpudata_use(gpudata *buffer, gpustream *stream, int writes);

/** Who else uses a buffer's memory. */
typedef enum gpushare_flag {
  /**
   * It is lent to another library, whose work may outlast the view. The memory is used again only
   * after all the work that was in the driver's context by then; on OpenCL, it is not pooled.
   */
  GA_SHARE_LENT = 0x1,
  /**
   * Another library uses it on streams that are not known, so work on it is ordered with all of
   * them. OpenCL cannot: there, as with GA_SHARE_HOST, the call that queues the work waits for it.
   */
  GA_SHARE_ANY_STREAM = 0x2,
  GA_SHARE_HOST = 0x4 /**< The host uses it, so each call that queues work on it waits for that. */
} gpushare_flag;

/**
 * Makes a view of the whole buffer that stands for another user of its memory. Until that view and
 * its views are released, all later work on the memory follows what is in `stream`, and holds
 * `stream` back. `stream` may be NULL. GA_SHARE_LENT and GA_SHARE_HOST keep the device from a
 * reset.
 */
GPUARRAY_PUBLIC int gpudata_shared_view(gpudata **view, gpudata *buffer, gpustream *stream,
                                        int flags);

/**
 * The host's address of a GA_BUFFER_HOST or GA_BUFFER_MANAGED buffer, valid until the buffer is
 * released or its device reset. Call gpudata_sync() before touching it, or once, and then keep
 * a gpudata_shared_view() with GA_SHARE_HOST.
 */
GPUARRAY_PUBLIC int gpudata_host_pointer(gpudata *buffer, void **pointer);

/** Allocates page-locked host memory, which copies reach directly. It keeps the context alive. */
GPUARRAY_PUBLIC int gpucontext_alloc_pinned(gpucontext *ctx, size_t size, void **pointer);

/** Waits for the context's work, and frees memory from gpucontext_alloc_pinned(). */
GPUARRAY_PUBLIC int gpucontext_free_pinned(gpucontext *ctx, void *pointer);

/** The counters of a context's pool. */
typedef struct gpupool_info {
  size_t struct_size;
  size_t used_bytes; /**< In live buffers, each rounded up to its bin. */
  size_t idle_bytes; /**< Kept for reuse. */
  size_t peak_bytes; /**< The most that was used and idle at one time. */
  size_t hits;       /**< Allocations that reused a block. */
  size_t misses;     /**< Allocations that went to the driver. */
} gpupool_info;

/** Reads the pool's counters. */
GPUARRAY_PUBLIC int gpucontext_pool_info(gpucontext *ctx, gpupool_info *info);

/** Gives the pool's idle blocks back to the driver. May wait for their work. */
GPUARRAY_PUBLIC int gpucontext_clear_pool(gpucontext *ctx);

GPUARRAY_END_C

#endif
