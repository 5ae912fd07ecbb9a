/**
 * @file Contexts, buffers and kernel handles.
 *
 * Every function may be called from any thread. Handles keep their context alive, so they can be
 * released in any order, and releasing NULL does nothing. `ret` and `err_str` may be NULL.
 */
#ifndef GPUARRAY_BUFFER_H
#define GPUARRAY_BUFFER_H

#include <gpuarray/config.h>
#include <stdarg.h>
#include <stdio.h>

GPUARRAY_BEGIN_C

/** A device in use, with its default stream and its pool of memory. */
typedef struct _gpucontext gpucontext;
/** Options for gpucontext_init(). */
typedef struct _gpucontext_props gpucontext_props;
/** Device memory. Its first word is the CUdeviceptr or cl_mem. */
typedef struct _gpudata gpudata;
/** A compiled kernel with arguments of its own. */
typedef struct _gpukernel gpukernel;

/** Counts the platforms of the backend `name`, such as "opencl". "cuda" has one. */
GPUARRAY_PUBLIC int gpu_get_platform_count(const char *name, unsigned int *platcount);

/** Counts the devices of one platform. */
GPUARRAY_PUBLIC int gpu_get_device_count(const char *name, unsigned int platform,
                                         unsigned int *devcount);

/**
 * Makes a new context on a device such as "cuda0" or "opencl0:0"; a backend's name alone means its
 * best device, and NULL means gpudevice_current(). Fails with GA_VALUE_ERROR for a malformed name
 * or an unknown backend, GA_LOAD_ERROR for a missing driver, and GA_NODEV_ERROR for a missing
 * device.
 */
GPUARRAY_PUBLIC int gpucontext_open(gpucontext **res, const char *device);

/** Makes a new context on the backend `name`. Consumes `props`, or NULL, even when it fails. */
GPUARRAY_PUBLIC int gpucontext_init(gpucontext **res, const char *name, gpucontext_props *props);

/** Gives up the caller's reference. */
GPUARRAY_PUBLIC void gpucontext_deref(gpucontext *ctx);

/** Reads a GA_CTX_PROP_* into `res`, which has the type that the property names. */
GPUARRAY_PUBLIC int gpucontext_property(gpucontext *ctx, int prop_id, void *res);

/**
 * The message of the calling thread's last failure, valid until its next one; without one, the
 * description of `err`. `ctx` may be NULL.
 */
GPUARRAY_PUBLIC const char *gpucontext_error(gpucontext *ctx, int err);

/** Makes options with every default. */
GPUARRAY_PUBLIC int gpucontext_props_new(gpucontext_props **res);

/** Frees options that were not passed to gpucontext_init(). */
GPUARRAY_PUBLIC void gpucontext_props_del(gpucontext_props *p);

/** Chooses a CUDA device; -1 is the backend's best. */
GPUARRAY_PUBLIC int gpucontext_props_cuda_dev(gpucontext_props *p, int devno);

/** Chooses an OpenCL platform and device. */
GPUARRAY_PUBLIC int gpucontext_props_opencl_dev(gpucontext_props *p, int platno, int devno);

#define GA_CTX_SCHED_AUTO 0   /**< Leave it to the driver. */
#define GA_CTX_SCHED_SINGLE 1 /**< Spin while waiting. */
#define GA_CTX_SCHED_MULTI 2  /**< Sleep while waiting. */

/** Hints how the host waits, on backends that have device flags. See gpudevice_set_flags(). */
GPUARRAY_PUBLIC int gpucontext_props_sched(gpucontext_props *p, int sched);

/** Has no effect: work on one stream never pays for events. */
GPUARRAY_PUBLIC int gpucontext_props_set_single_stream(gpucontext_props *p);

/** Uses `path`, which is copied, in place of GPUARRAY_CACHE_PATH. */
GPUARRAY_PUBLIC int gpucontext_props_kernel_cache(gpucontext_props *p, const char *path);

/** Sets GA_SETTING_POOL_LIMIT to `max`. The pool grows on demand; `initial` must not exceed it. */
GPUARRAY_PUBLIC int gpucontext_props_alloc_cache(gpucontext_props *p, size_t initial, size_t max);

#define GA_BUFFER_READ_WRITE 0x00
#define GA_BUFFER_DEV 0x00
#define GA_BUFFER_READ_ONLY 0x01  /**< The device only reads it; the host may write it. */
#define GA_BUFFER_WRITE_ONLY 0x02 /**< The device only writes it; the host may read it. */
#define GA_BUFFER_INIT 0x04       /**< Start with the bytes at `data`. */
#define GA_BUFFER_HOST 0x08       /**< Host memory that is mapped for kernels. */
#define GA_BUFFER_MANAGED 0x20    /**< Memory that moves between the host and the device. */
#define GA_BUFFER_MASK 0xffff

/** Allocates `sz` bytes, which may be 0. Returns NULL on failure, with the code in *ret. */
GPUARRAY_PUBLIC gpudata *gpudata_alloc(gpucontext *ctx, size_t sz, void *data, int flags, int *ret);

/** Adds a reference. */
GPUARRAY_PUBLIC void gpudata_retain(gpudata *b);

/** Gives up a reference. Work that uses the buffer may still be running. */
GPUARRAY_PUBLIC void gpudata_release(gpudata *b);

/** Returns 1 if the buffers have memory in common, 0 if not, and -1 on failure. */
GPUARRAY_PUBLIC int gpudata_share(gpudata *a, gpudata *b, int *ret);

/** Queues a copy within one context. The ranges may overlap. */
GPUARRAY_PUBLIC int gpudata_move(gpudata *dst, size_t dstoff, gpudata *src, size_t srcoff,
                                 size_t sz);

/** Copies between any two contexts, of any backends. Blocks if they differ. */
GPUARRAY_PUBLIC int gpudata_transfer(gpudata *dst, size_t dstoff, gpudata *src, size_t srcoff,
                                     size_t sz);

/** Copies to the host, after the work that writes the buffer. Blocks. */
GPUARRAY_PUBLIC int gpudata_read(void *dst, gpudata *src, size_t srcoff, size_t sz);

/** Copies from the host, in order with other work, and is done with `src` when it returns. */
GPUARRAY_PUBLIC int gpudata_write(gpudata *dst, size_t dstoff, const void *src, size_t sz);

/** Queues setting every byte from `dstoff` to the end to the low byte of `data`. */
GPUARRAY_PUBLIC int gpudata_memset(gpudata *dst, size_t dstoff, int data);

/** Waits for all work that uses the buffer. */
GPUARRAY_PUBLIC int gpudata_sync(gpudata *b);

/** Reads a GA_BUFFER_PROP_* or GA_CTX_PROP_*. */
GPUARRAY_PUBLIC int gpudata_property(gpudata *buf, int prop_id, void *res);

/** The buffer's context, borrowed. NULL for NULL. */
GPUARRAY_PUBLIC gpucontext *gpudata_context(gpudata *b);

/** What a kernel needs of its device, and what it promises. */
typedef enum _ga_usefl {
  GA_USE_SMALL = 0x02,        /**< Stores to types of under four bytes. */
  GA_USE_DOUBLE = 0x04,       /**< Real doubles: refused on a device without them. */
  GA_USE_COMPLEX = 0x08,      /**< Complex types. */
  GA_USE_HALF = 0x10,         /**< ga_half. */
  GA_USE_CUDA = 0x2000,       /**< The source is CUDA C++: refused on other backends. */
  GA_USE_OPENCL = 0x4000,     /**< The source is OpenCL C: refused on other backends. */
  GA_USE_GRID_STRIDE = 0x8000 /**< The kernel loops, so it may get fewer threads than elements. */
} ga_usefl;

/** GpuKernel_init() for a bare handle. Returns NULL on failure, with the code in *ret. */
GPUARRAY_PUBLIC gpukernel *gpukernel_init(gpucontext *ctx, unsigned int count, const char **strings,
                                          const size_t *lengths, const char *fname,
                                          unsigned int numargs, const int *typecodes, int flags,
                                          int *ret, char **err_str);

/** Adds a reference. */
GPUARRAY_PUBLIC void gpukernel_retain(gpukernel *k);

/** Gives up a reference. */
GPUARRAY_PUBLIC void gpukernel_release(gpukernel *k);

/** GpuKernel_setarg() for a bare handle. */
GPUARRAY_PUBLIC int gpukernel_setarg(gpukernel *k, unsigned int i, void *a);

/** GpuKernel_call() for a bare handle. */
GPUARRAY_PUBLIC int gpukernel_call(gpukernel *k, unsigned int n, const size_t *gs, const size_t *ls,
                                   size_t shared, void **args);

/** Reads a GA_KERNEL_PROP_* or GA_CTX_PROP_*. */
GPUARRAY_PUBLIC int gpukernel_property(gpukernel *k, int prop_id, void *res);

/** The kernel's context, borrowed. NULL for NULL. */
GPUARRAY_PUBLIC gpucontext *gpukernel_context(gpukernel *k);

#define GA_CTX_PROP_DEVNAME 1           /**< char[256] */
#define GA_CTX_PROP_LMEMSIZE 3          /**< size_t: shared bytes per block */
#define GA_CTX_PROP_NUMPROCS 4          /**< unsigned int: multiprocessors */
#define GA_CTX_PROP_BIN_ID 7            /**< const char *: such as "compute_90" */
#define GA_CTX_PROP_ERRBUF 8            /**< gpudata *: 8 bytes that start as zero, borrowed */
#define GA_CTX_PROP_TOTAL_GMEM 9        /**< size_t */
#define GA_CTX_PROP_FREE_GMEM 10        /**< size_t: on OpenCL, the total less this context's */
#define GA_CTX_PROP_NATIVE_FLOAT16 11   /**< int: 0, as ga_half is a storage type */
#define GA_CTX_PROP_MAXGSIZE0 12        /**< size_t: blocks */
#define GA_CTX_PROP_MAXGSIZE1 13        /**< size_t */
#define GA_CTX_PROP_MAXGSIZE2 14        /**< size_t */
#define GA_CTX_PROP_MAXLSIZE0 15        /**< size_t: threads */
#define GA_CTX_PROP_MAXLSIZE1 16        /**< size_t */
#define GA_CTX_PROP_MAXLSIZE2 17        /**< size_t */
#define GA_CTX_PROP_UNIQUE_ID 19        /**< char[16]: the PCI address, or GA_DEVSUP_ERROR */
#define GA_CTX_PROP_LARGEST_MEMBLOCK 20 /**< size_t: a bound on the next allocation */
#define GA_CTX_PROP_QUEUED_WRITE 64     /**< size_t: gpudata_write() of more waits for its stream */

#define GA_BUFFER_PROP_START 512
#define GA_BUFFER_PROP_CTX 512    /**< gpucontext *, borrowed */
#define GA_BUFFER_PROP_REFCNT 513 /**< unsigned int */
#define GA_BUFFER_PROP_SIZE 514   /**< size_t: the bytes that were asked for */

#define GA_KERNEL_PROP_START 1024
#define GA_KERNEL_PROP_CTX 1024       /**< gpucontext *, borrowed */
#define GA_KERNEL_PROP_MAXLSIZE 1025  /**< size_t: most threads per block */
#define GA_KERNEL_PROP_PREFLSIZE 1026 /**< size_t: preferred multiple of the block size */
#define GA_KERNEL_PROP_NUMARGS 1027   /**< unsigned int */
#define GA_KERNEL_PROP_TYPES 1028     /**< const int *, borrowed */

GPUARRAY_END_C

#endif
