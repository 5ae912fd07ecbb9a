/**
 * @file List, inspect, choose and reset devices.
 *
 * What a backend has no notion of is a GA_DEVSUP_ERROR. Device handles, and the text that these
 * functions give, last as long as the process.
 */
#ifndef GPUARRAY_DEVICE_H
#define GPUARRAY_DEVICE_H

#include <gpuarray/config.h>

GPUARRAY_BEGIN_C

typedef struct gpudevice gpudevice;

typedef enum gpudevice_kind { GA_KIND_GPU = 0, GA_KIND_OTHER = 1, GA_KIND_CPU = 2 } gpudevice_kind;

typedef enum gpudevice_mode {
  GA_COMPUTE_MODE_DEFAULT = 0,
  GA_COMPUTE_MODE_EXCLUSIVE = 1,
  GA_COMPUTE_MODE_PROHIBITED = 2,
  GA_COMPUTE_MODE_EXCLUSIVE_PROCESS = 3
} gpudevice_mode;

/** Sizes are in bytes, and yes and no are 1 and 0. GA_DEVICE_WARP_SIZE is named "warp_size". */
typedef enum gpudevice_prop {
  GA_DEVICE_NAME = 0,     /**< text */
  GA_DEVICE_ID = 1,       /**< text, such as "opencl0:0" */
  GA_DEVICE_KIND = 2,     /**< a gpudevice_kind, with text */
  GA_DEVICE_PLATFORM = 3, /**< text: the driver that offers the device */
  GA_DEVICE_COMPUTE_CAPABILITY_MAJOR = 4,
  GA_DEVICE_COMPUTE_CAPABILITY_MINOR = 5,
  GA_DEVICE_GLOBAL_MEMORY = 6,
  GA_DEVICE_CONSTANT_MEMORY = 7,
  GA_DEVICE_FREE_MEMORY = 8, /**< on CUDA, reading it starts the primary context */
  GA_DEVICE_MAX_ALLOCATION = 9,
  GA_DEVICE_SHARED_MEMORY_PER_BLOCK = 10, /**< static and dynamic together, at most */
  GA_DEVICE_SHARED_MEMORY_PER_MULTIPROCESSOR = 11,
  GA_DEVICE_REGISTERS_PER_BLOCK = 12,
  GA_DEVICE_REGISTERS_PER_MULTIPROCESSOR = 13,
  GA_DEVICE_WARP_SIZE = 14,
  GA_DEVICE_MAX_THREADS_PER_BLOCK = 15,
  GA_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR = 16,
  GA_DEVICE_MAX_BLOCKS_PER_MULTIPROCESSOR = 17,
  GA_DEVICE_MAX_BLOCK_X = 18,
  GA_DEVICE_MAX_BLOCK_Y = 19,
  GA_DEVICE_MAX_BLOCK_Z = 20,
  GA_DEVICE_MAX_GRID_X = 21, /**< on OpenCL, the library's own limit */
  GA_DEVICE_MAX_GRID_Y = 22,
  GA_DEVICE_MAX_GRID_Z = 23,
  GA_DEVICE_MAX_TEXTURE_1D = 24,
  GA_DEVICE_MAX_TEXTURE_2D_WIDTH = 25,
  GA_DEVICE_MAX_TEXTURE_2D_HEIGHT = 26,
  GA_DEVICE_MAX_TEXTURE_3D_WIDTH = 27,
  GA_DEVICE_MAX_TEXTURE_3D_HEIGHT = 28,
  GA_DEVICE_MAX_TEXTURE_3D_DEPTH = 29,
  GA_DEVICE_TEXTURE_ALIGNMENT = 30,
  GA_DEVICE_MAX_PITCH = 31,
  GA_DEVICE_CLOCK_KHZ = 32,
  GA_DEVICE_MEMORY_CLOCK_KHZ = 33,
  GA_DEVICE_MEMORY_BUS_BITS = 34,
  GA_DEVICE_L2_CACHE_SIZE = 35,
  GA_DEVICE_MULTIPROCESSORS = 36,
  GA_DEVICE_COMPUTE_MODE = 37, /**< a gpudevice_mode, with text */
  GA_DEVICE_COPY_OVERLAP = 38,
  GA_DEVICE_CONCURRENT_KERNELS = 39,
  GA_DEVICE_ASYNC_ENGINES = 40,
  GA_DEVICE_ECC = 41,
  GA_DEVICE_PCI_DOMAIN = 42,
  GA_DEVICE_PCI_BUS = 43,
  GA_DEVICE_PCI_DEVICE = 44,
  GA_DEVICE_TCC_DRIVER = 45,
  GA_DEVICE_KERNEL_TIMEOUT = 46,
  GA_DEVICE_INTEGRATED = 47,
  GA_DEVICE_MAPPED_HOST_MEMORY = 48,
  GA_DEVICE_UNIFIED_ADDRESSING = 49,
  GA_DEVICE_MANAGED_MEMORY = 50,
  GA_DEVICE_STREAM_PRIORITIES = 51,
  /** Priorities run from 0 to this. On CUDA, reading it starts the primary context. */
  GA_DEVICE_MAX_STREAM_PRIORITY = 52,
  GA_DEVICE_GLOBAL_L1_CACHE = 53,
  GA_DEVICE_LOCAL_L1_CACHE = 54,
  GA_DEVICE_MULTI_GPU_BOARD = 55,
  GA_DEVICE_MULTI_GPU_BOARD_GROUP = 56,
  GA_DEVICE_COOPERATIVE_LAUNCH = 57,
  GA_DEVICE_DOUBLE_PRECISION = 58,
  GA_DEVICE_DLPACK_TYPE = 59,      /**< the DLDeviceType of its memory */
  GA_DEVICE_NATIVE_ADDRESSES = 60, /**< a buffer's native handle is an address */
  GA_DEVICE_PADDED_TRIPLES = 61    /**< its own vectors of three take the room of four */
} gpudevice_prop;

/** Counts the devices of all backends. Makes no context. */
GPUARRAY_PUBLIC int gpudevice_count(unsigned int *count);

/** Device `index`, best first: CUDA GPUs, other GPUs, accelerators, then CPUs. */
GPUARRAY_PUBLIC int gpudevice_get(gpudevice **device, unsigned int index);

/** The device with a name that gpucontext_open() takes. Fails as that does. */
GPUARRAY_PUBLIC int gpudevice_find(gpudevice **device, const char *name);

/**
 * Backend `index`, loaded or not: its name, and why it has no devices, or NULL if it has some.
 * Past the last one, *name is NULL.
 */
GPUARRAY_PUBLIC int gpudevice_backend(unsigned int index, const char **name, const char **problem);

/**
 * The calling thread's device: the one that it set, else GPUARRAY_DEVICE, else the first usable one
 * in the order of preference. With none, GA_NODEV_ERROR says what to install.
 */
GPUARRAY_PUBLIC int gpudevice_current(gpudevice **device);

/** Sets the calling thread's device. NULL goes back to the default. */
GPUARRAY_PUBLIC int gpudevice_set_current(gpudevice *device);

/** Limits the process's default device to these, in this order. A count of 0 lifts the limit. */
GPUARRAY_PUBLIC int gpudevice_set_order(gpudevice *const *devices, unsigned int count);

/**
 * The preferred device of those that meet all the wishes; with none, GA_NODEV_ERROR says what each
 * lacks. Wish i is that the property names[i] is at least values[i]; for kinds, modes, PCI numbers
 * and yes or no, that it is equal.
 */
GPUARRAY_PUBLIC int gpudevice_choose(gpudevice **device, const char *const *names,
                                     const int64_t *values, unsigned int count);

/** Reads a gpudevice_prop. *text is NULL for a plain number. Either result may be NULL. */
GPUARRAY_PUBLIC int gpudevice_property(gpudevice *device, int property, int64_t *number,
                                       const char **text);

/** gpudevice_property() by name. */
GPUARRAY_PUBLIC int gpudevice_property_by_name(gpudevice *device, const char *name, int64_t *number,
                                               const char **text);

/** The name of a property. They count up from 0, and past the last one *name is NULL. */
GPUARRAY_PUBLIC int gpudevice_property_name(int property, const char **name);

/** One way of waiting, and any of the rest. */
typedef enum gpudevice_flag {
  GA_DEVICE_FLAG_WAIT_AUTO = 0x00,
  GA_DEVICE_FLAG_WAIT_SPIN = 0x01,
  GA_DEVICE_FLAG_WAIT_YIELD = 0x02,
  GA_DEVICE_FLAG_WAIT_BLOCKING = 0x04,
  GA_DEVICE_FLAG_MAP_HOST = 0x08, /**< Always in force on a device that can map host memory. */
  GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY = 0x10 /**< Keep local memory at its largest size. */
} gpudevice_flag;

/** The gpudevice_flag bits in force. */
GPUARRAY_PUBLIC int gpudevice_flags(gpudevice *device, int *flags);

/** Sets the flags. They reach every library in the process that uses CUDA's primary context. */
GPUARRAY_PUBLIC int gpudevice_set_flags(gpudevice *device, int flags);

/** Whether `device` can reach the memory of `peer` directly. */
GPUARRAY_PUBLIC int gpudevice_can_access_peer(gpudevice *device, gpudevice *peer, int *can);

/** Waits for all work of all this library's contexts on the device. */
GPUARRAY_PUBLIC int gpudevice_sync(gpudevice *device);

/**
 * Waits for the device's work, then frees all that this library holds on it, pinned and mapped
 * host memory too. Other libraries keep theirs. Its contexts and all their handles then give
 * GA_INVALID_ERROR, and can still be released. A new context sets the device up afresh.
 * It is refused, with GA_INVALID_ERROR, while a buffer is lent through gpudata_shared_view() or an
 * IPC handle, or another library's graph has captured a launch.
 */
GPUARRAY_PUBLIC int gpudevice_reset(gpudevice *device);

GPUARRAY_END_C

#endif
