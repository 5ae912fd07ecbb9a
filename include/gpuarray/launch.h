/** @file Inspect a kernel, schedule it in several dimensions, and launch it on a stream. */
#ifndef GPUARRAY_LAUNCH_H
#define GPUARRAY_LAUNCH_H

#include <gpuarray/context.h>
#include <gpuarray/kernel.h>
#include <gpuarray/stream.h>

GPUARRAY_BEGIN_C

/** The typecode of a struct, of void, and of any other type that has no code. */
#define GA_OPAQUE (-2)

/** In place of a buffer argument, it gives the kernel a null pointer. NULL itself is refused. */
#define GA_NULL_BUFFER ((gpudata *)UINTPTR_MAX)

typedef enum gpuparam_flag {
  GA_PARAM_POINTER = 0x1,  /**< It takes a buffer. */
  GA_PARAM_CONST = 0x2,    /**< A pointer to const: the kernel only reads the buffer. */
  GA_PARAM_NARROWED = 0x4, /**< A ga_double on a device without doubles. A double is passed. */
  /**
   * Only its size is known, as for an extern "C" kernel in a file from nvcc. It takes a value of
   * that size or, if that is a pointer's size, a buffer.
   */
  GA_PARAM_UNTYPED = 0x8,
  GA_PARAM_LOCAL = 0x10, /**< OpenCL's __local pointer. Its value is a size_t, the bytes it gets. */
  /**
   * With GA_PARAM_POINTER, a ga::view or a GA_VIEW. Wherever a pointer takes a gpudata *, it takes
   * a const GpuArray * of its type and rank, with any strides. The struct is read during that call.
   */
  GA_PARAM_VIEW = 0x20
} gpuparam_flag;

/** A member of a struct, as the compiler laid it out. */
typedef struct gpufield {
  size_t struct_size;
  const struct gpufield *next; /**< At a higher offset, or NULL. */
  const char *name;            /**< Such as "mass", or "position.x" in a nested struct. */
  size_t offset;
  size_t size;  /**< For an array, of all its elements. */
  int typecode; /**< For an array, of one element. An address is a GA_SIZE. */
} gpufield;

/** A parameter, as the compiler saw it. Its text lasts as long as the kernel or program. */
typedef struct gpuparam {
  size_t struct_size;
  const char *name; /**< "" where it is not known. */
  const char *type; /**< Such as "const float *". */
  size_t size;      /**< The bytes that the caller passes: for a pointer, those of a gpudata *. */
  size_t offset;    /**< Its place in a packed buffer. */
  int typecode;     /**< Of the value, or of what the pointer points to. */
  int flags;        /**< gpuparam_flag bits. */
  size_t struct_bytes; /**< The size of the struct that it is or points to; 0 if none is known. */
  const gpufield *fields; /**< The members of that struct that the compiler told, or NULL. */
  size_t rank;            /**< The axes of a view. */
} gpuparam;

/** A kernel's signature and attributes. Its text lasts as long as the kernel or program. */
typedef struct gpukernel_info {
  size_t struct_size;
  const char *name;
  size_t param_count;       /**< Without a last __local parameter, which a launch may leave out. */
  size_t packed_size;       /**< The bytes of a packed buffer of arguments. */
  size_t required_block[3]; /**< Zeros, unless the source fixes the block's shape. */
  size_t has_last_local;    /**< 1 if there is such a parameter. Its index is param_count. */
  const char *problem;      /**< NULL, or why the kernel cannot be run. */
  size_t is_translated;     /**< 1 for CUDA C++ on OpenCL. Its types have CUDA's layout. */
} gpukernel_info;

typedef enum gpukernel_attribute {
  GA_KERNEL_CONSTANT_BYTES = 0,
  GA_KERNEL_LOCAL_BYTES = 1,  /**< Per thread; OpenCL calls it private memory. */
  GA_KERNEL_SHARED_BYTES = 2, /**< Static, per block; OpenCL calls it local memory. */
  GA_KERNEL_REGISTERS = 3,
  GA_KERNEL_MAX_THREADS_PER_BLOCK = 4,
  GA_KERNEL_BLOCK_MULTIPLE = 5
} gpukernel_attribute;

/** The resource that keeps a multiprocessor from holding one more block. */
typedef enum gpuoccupancy_limit {
  GA_LIMITED_BY_THREADS = 0,
  GA_LIMITED_BY_BLOCKS = 1,
  GA_LIMITED_BY_REGISTERS = 2,
  GA_LIMITED_BY_SHARED_MEMORY = 3
} gpuoccupancy_limit;

/** How full a kernel keeps one multiprocessor. */
typedef struct gpuoccupancy {
  size_t struct_size;
  size_t blocks;          /**< Resident blocks: the driver's answer if it has one. 0: none fits. */
  size_t modelled_blocks; /**< The same by the library's model, which limited_by comes from. */
  double fraction;        /**< Resident threads, over the most that the multiprocessor holds. */
  int limited_by;         /**< A gpuoccupancy_limit. */
} gpuoccupancy;

typedef enum gpulaunch_flag {
  GA_LAUNCH_SCHEDULE = 0x1,   /**< Fill the zeros of grid and block, as GpuKernel_sched_nd(). */
  GA_LAUNCH_COOPERATIVE = 0x2 /**< All blocks are resident together, and may wait for each other. */
} gpulaunch_flag;

/** A launch. With neither `args` nor `packed`, it takes the arguments that were set. */
typedef struct gpulaunch {
  size_t struct_size;
  unsigned int nd;    /**< Dimensions, 1 to 3. 0 means 1. */
  int flags;          /**< gpulaunch_flag bits. */
  size_t grid[3];     /**< Blocks. */
  size_t block[3];    /**< Threads per block. */
  size_t n[3];        /**< The problem's size, for GA_LAUNCH_SCHEDULE. */
  size_t shared;      /**< Bytes of dynamic shared memory. */
  void *const *args;  /**< A list of what GpuKernel_setarg() takes, */
  size_t arg_count;   /**< and its length. */
  const void *packed; /**< Or values and gpudata handles, each at its gpuparam's offset, */
  size_t packed_size; /**< and the size of that buffer. */
} gpulaunch;

/**
 * The start of a launch that is one block of bytes. A gpulaunch follows it, whose `args` and
 * `packed` are NULL, and the packed arguments follow that.
 */
typedef struct gpucall {
  size_t struct_size;
  GpuKernel *kernel;
  const gpuorder *order;
  size_t rest_size; /**< The bytes that follow. With 0, the launch is the one that was staged. */
  /**
   * Bit i says that pointer argument i is a CUdeviceptr or cl_mem, and no buffer. Nothing checks
   * it, keeps it alive or orders it, so launch on its owner's stream. A graph cannot record it.
   * For a view, the same holds of its GpuArray's `data`.
   */
  uint64_t natives;
} gpucall;

/** Describes the kernel. */
GPUARRAY_PUBLIC int GpuKernel_info(GpuKernel *k, gpukernel_info *info);

/** Describes parameter `index`. */
GPUARRAY_PUBLIC int GpuKernel_param(GpuKernel *k, unsigned int index, gpuparam *param);

/**
 * Sets argument `i` to the first element of an array, whose buffer is kept alive. It is a
 * GA_VALUE_ERROR unless the array has the parameter's type of element, is contiguous in C order,
 * and is writeable or goes to a pointer to const; a GA_UNALIGNED_ERROR if the device cannot address
 * its start. A view takes an array of its rank, with any strides.
 */
GPUARRAY_PUBLIC int GpuKernel_setarg_array(GpuKernel *k, unsigned int i, const GpuArray *array);

/**
 * Gives the __local parameter `i` of an OpenCL kernel `bytes` for each block. A last parameter that
 * is not set gets the launch's `shared` bytes.
 */
GPUARRAY_PUBLIC int GpuKernel_setarg_local(GpuKernel *k, unsigned int i, size_t bytes);

/** Reads a gpukernel_attribute. OpenCL does not tell registers or constant bytes. */
GPUARRAY_PUBLIC int GpuKernel_attribute(GpuKernel *k, int attribute, size_t *value);

/** The occupancy with `block` threads and `shared` bytes of dynamic shared memory. */
GPUARRAY_PUBLIC int GpuKernel_occupancy(GpuKernel *k, size_t block, size_t shared,
                                        gpuoccupancy *occupancy);

/** The hint in force for this handle: its own, else the context's. See gpusetting. */
GPUARRAY_PUBLIC int GpuKernel_get_setting(GpuKernel *k, int setting, size_t *value);

/** Sets a hint for this handle. 0 goes back to the context's. */
GPUARRAY_PUBLIC int GpuKernel_set_setting(GpuKernel *k, int setting, size_t value);

/**
 * GpuKernel_sched() for `nd` dimensions, where dimension 0 runs fastest, and for a kernel that will
 * be given `shared` + `shared_per_thread` * (threads per block) bytes of dynamic shared memory.
 */
GPUARRAY_PUBLIC int GpuKernel_sched_nd(GpuKernel *k, unsigned int nd, const size_t *n,
                                       size_t shared, size_t shared_per_thread, size_t *gs,
                                       size_t *ls);

/** Checks a launch and keeps it on the kernel, with its arguments if it has any. */
GPUARRAY_PUBLIC int GpuKernel_stage(GpuKernel *k, const gpulaunch *launch);

/** Sets the stream of launches that name none, and keeps it alive. NULL: the program's. */
GPUARRAY_PUBLIC int GpuKernel_set_stream(GpuKernel *k, gpustream *stream);

/** Queues `launch`, or for NULL the one that was staged. Fails as GpuKernel_call() does. */
GPUARRAY_PUBLIC int GpuKernel_launch(GpuKernel *k, const gpulaunch *launch, const gpuorder *order);

/** GpuKernel_launch(), for languages that pay for each argument and pointer of a foreign call. */
GPUARRAY_PUBLIC int GpuKernel_submit(const gpucall *call);

GPUARRAY_END_C

#endif
