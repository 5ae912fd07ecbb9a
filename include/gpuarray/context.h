/** @file A context's device, limits and hints. */
#ifndef GPUARRAY_CONTEXT_H
#define GPUARRAY_CONTEXT_H

#include <gpuarray/buffer.h>
#include <gpuarray/device.h>

GPUARRAY_BEGIN_C

/** The limits belong to the driver, and reach every user of CUDA's primary context. */
typedef enum gpusetting {
  GA_SETTING_STACK_SIZE = 0,         /**< Limit: bytes per thread. */
  GA_SETTING_PRINTF_BUFFER_SIZE = 1, /**< Limit: bytes. OpenCL can only read it. */
  GA_SETTING_MALLOC_HEAP_SIZE = 2,   /**< Limit: bytes for malloc() in kernels. */
  GA_SETTING_SYNC_DEPTH = 3,         /**< Limit: nesting at which a kernel may wait for its own. */
  GA_SETTING_PENDING_LAUNCHES = 4,   /**< Limit: launches from kernels that may be outstanding. */
  GA_SETTING_L2_FETCH_SIZE = 5,      /**< Limit: bytes. */
  GA_SETTING_PERSISTING_L2_SIZE = 6, /**< Limit: bytes. */
  GA_SETTING_CACHE_PREFERENCE = 7,   /**< Hint, per kernel too: a gpucache_preference. */
  GA_SETTING_BANK_SIZE = 8, /**< Hint, per kernel too: 4 or 8 bytes, or 0 for the default. */
  GA_SETTING_POOL_LIMIT = 9 /**< Most idle bytes in the pool: a quarter of the device. */
} gpusetting;

/** How to split the memory that serves as both shared memory and L1 cache. */
typedef enum gpucache_preference {
  GA_PREFER_NONE = 0,
  GA_PREFER_SHARED = 1,
  GA_PREFER_L1 = 2,
  GA_PREFER_EQUAL = 3
} gpucache_preference;

typedef enum gpucontext_flag {
  /**
   * Kernels check each access and make no bad one. The next call that waits then gives
   * GA_KERNEL_ERROR, with the line. GPUARRAY_CHECK=1 sets this for every context.
   */
  GA_CONTEXT_CHECK = 0x1
} gpucontext_flag;

/** As gpucontext_open(), with gpucontext_flag bits. */
GPUARRAY_PUBLIC int gpucontext_open_with(gpucontext **res, const char *device, int flags);

/** The gpucontext_flag bits that are in force. */
GPUARRAY_PUBLIC int gpucontext_flags(gpucontext *ctx, int *flags);

/** The context's device. */
GPUARRAY_PUBLIC int gpucontext_device(gpucontext *ctx, gpudevice **device);

/** Waits for the work on all its streams. */
GPUARRAY_PUBLIC int gpucontext_sync(gpucontext *ctx);

/** The value of a gpusetting that is in force, which the driver may have rounded. */
GPUARRAY_PUBLIC int gpucontext_get_setting(gpucontext *ctx, int setting, size_t *value);

/** Changes a gpusetting. GA_DEVSUP_ERROR where the backend has no such thing. */
GPUARRAY_PUBLIC int gpucontext_set_setting(gpucontext *ctx, int setting, size_t value);

/** Enables or disables direct access to the memory of `peer`, a context on another device. */
GPUARRAY_PUBLIC int gpucontext_set_peer_access(gpucontext *ctx, gpucontext *peer, int enabled);

GPUARRAY_END_C

#endif
