/**
 * @file All that the core and a backend plugin know of each other.
 *
 * A plugin is a shared library NAME.so that exports gpuarray_backend(). It translates; the core has
 * already checked handles, bounds, shapes and arguments, and never passes a size of 0. A function
 * returns a ga_error and leaves its message for `error`. Any thread may call any function, but the
 * launches of one ga_function never overlap. A function marked optional may be NULL, and the core
 * then answers GA_DEVSUP_ERROR.
 */
#ifndef GPUARRAY_BACKEND_H
#define GPUARRAY_BACKEND_H

#include <gpuarray/error.h>
#include <gpuarray/launch.h>

GPUARRAY_BEGIN_C

/** Changes only if a field changes its meaning. New fields go at the end of their struct. */
#define GA_BACKEND_VERSION 1

typedef void *ga_context;
typedef void *ga_stream; /**< What gpustream_native() gives. */
typedef void *ga_event;
typedef void *ga_memory; /**< The first word of a gpudata, and a pointer argument's value. */
typedef void *ga_module;
typedef void *ga_function;
typedef void *ga_graph;

/** Frees a handle. Work that is already queued must still run. */
typedef void (*ga_free)(ga_context context, void *handle);

typedef struct ga_device {
  unsigned int platform;
  unsigned int index;
} ga_device;

/** What the core needs to know of a device. "mp" is a multiprocessor; 0 means not known. */
typedef struct ga_device_info {
  size_t struct_size;
  char name[256];
  char platform[256];
  char architecture[512]; /**< Equal on devices that run the same binaries, such as "sm_90". */
  char binary_id[256];    /**< GA_CTX_PROP_BIN_ID. */
  int kind;               /**< A gpudevice_kind. */
  int has_double;
  int shares_host_memory; /**< Copies to and from the host cross no bus. */
  size_t global_memory;
  size_t max_allocation;
  size_t multiprocessors;
  size_t warp_size;
  size_t max_block[3];
  size_t max_grid[3];
  size_t threads_per_block;
  size_t shared_per_block;
  size_t threads_per_mp;
  size_t blocks_per_mp;
  size_t registers_per_mp;
  size_t register_files; /**< Equal parts of those registers. A warp lives in one. */
  size_t register_unit;  /**< A warp gets a multiple of this many. */
  size_t shared_per_mp;
  size_t shared_unit;     /**< A block gets a multiple of this many bytes, */
  size_t shared_reserved; /**< with this many more than it asks for. */
  size_t loop_limit;      /**< The driver ends a thread's loops after this many rounds in all. */
} ga_device_info;

typedef enum ga_memory_kind {
  GA_MEMORY_DEVICE = 0,
  GA_MEMORY_MAPPED = 1,
  GA_MEMORY_MANAGED = 2,
  GA_MEMORY_PINNED = 3 /**< Only its host address is used. */
} ga_memory_kind;

/** The attribute is not known. */
#define GA_UNKNOWN SIZE_MAX

typedef struct ga_function_info {
  size_t struct_size;
  size_t constant_bytes;
  size_t local_bytes;
  size_t shared_bytes;
  size_t registers;
  size_t max_threads;
  size_t block_multiple;
  size_t cluster[3]; /**< The blocks that its code asks to run together, or zeros. */
} ga_function_info;

/**
 * A parameter with GA_PARAM_VIEW is a ga_memory followed by an int64_t for each of these: an
 * offset, the shape and the strides. With GA_BACKEND_ADDRESSES the offset is 0. With this flag too,
 * the view is two arguments of a launch: the ga_memory, and the rest.
 */
#define GA_PARAM_SPLIT_VIEW 0x10000

typedef struct ga_param_info {
  size_t struct_size;
  const char *name;
  const char *type;
  size_t size; /**< On the device. */
  size_t align;
  int typecode;
  int flags;           /**< gpuparam_flag bits. */
  size_t struct_bytes; /**< As in a gpuparam. */
} ga_param_info;

/** How a kernel merges its threads' results: a cost that grows with the threads, and not the work.
 */
typedef enum ga_merging {
  GA_MERGES_NOTHING = 0,    /**< Or it is not known. */
  GA_MERGES_PER_THREAD = 1, /**< Each thread makes an atomic on the same global address. */
  GA_MERGES_PER_WARP = 2,
  GA_MERGES_PER_BLOCK = 3,
  GA_MERGES_TABLES = 4 /**< Each block adds a table in shared memory to a global one. */
} ga_merging;

/** The memory that a kernel may use. Each after the first includes those before it. */
typedef enum ga_reach {
  GA_REACH_UNKNOWN = 0,   /**< The core goes by the types of its parameters. */
  GA_REACH_ARGUMENTS = 1, /**< The buffers that it is given. */
  GA_REACH_READS_VARIABLES = 2,
  GA_REACH_WRITES_VARIABLES = 3,
  GA_REACH_ANYWHERE = 4 /**< It follows an address that is not a pointer parameter's. */
} ga_reach;

/**
 * How many loads and stores a thread makes in global memory, or zeros. In an index, bit d is set
 * where the next thread in dimension d goes to another cache line. So a store to `out[y * n + x]`
 * counts in stores[2].
 */
typedef struct ga_traffic {
  size_t loads[8];
  size_t stores[8];
} ga_traffic;

/** What a build with GA_BUILD_CHECKED made of a kernel. See backend_checks.h. */
typedef enum ga_checks {
  GA_CHECKS_NONE = 0, /**< A checked context refuses it, with its `problem` if it has one. */
  GA_CHECKS_ALL = 1,
  GA_CHECKS_WITH_ALLOCATIONS = 2 /**< The same, and it reads the table of allocations. */
} ga_checks;

typedef struct ga_kernel_info {
  size_t struct_size;
  const char *name;    /**< As users write it. */
  const char *symbol;  /**< For function_get. */
  const char *problem; /**< NULL, or why this kernel cannot be launched. */
  size_t required_block[3];
  const ga_function_info *attributes; /**< As far as the compiler tells, or NULL. */
  int merging;                        /**< A ga_merging. */
  size_t reach;                       /**< A ga_reach. */
  ga_traffic traffic;
  size_t unwritten; /**< Bit i is set if nothing is stored through parameter i, const or not. */
  size_t checks;    /**< A ga_checks. */
} ga_kernel_info;

/** Takes the results of a build, and copies them. */
typedef struct ga_sink {
  size_t struct_size;
  void *self;
  void (*log)(void *self, const char *text);
  void (*image)(void *self, const void *bytes, size_t size);
  void (*kernel)(void *self, const ga_kernel_info *kernel);
  void (*param)(void *self, const ga_param_info *param); /**< The next one of the last kernel. */
  void (*variable)(void *self, const char *name, const char *symbol);
  void (*field)(void *self, const gpufield *field); /**< One more of the last parameter's. */
  void (*text)(void *self, const char *text);       /**< For a ga_fault_report; numbered from 0. */
} ga_sink;

typedef enum ga_build_flag {
  /** The core has left the host code out. It marks what is left of a host function with
      [[deprecated(GA_HOST_FUNCTION)]], and names std __ga_std in a using-directive. */
  GA_BUILD_DEVICE_CODE = 0x1,
  GA_BUILD_USED_VARIABLES = 0x2, /**< Variables that no code uses need not be reported. */
  GA_BUILD_CHECKED = 0x100 /**< Kernels check their accesses, and __GA_CHECKED__ is defined. */
} ga_build_flag;

#define GA_HOST_FUNCTION "a host function"

/** A type whose size the author of a source vouches for. */
typedef struct ga_known_type {
  const char *name;
  size_t size;
  size_t align;
} ga_known_type;

/**
 * A build. The core has resolved every #include to one of `headers`, but for those that
 * `own_header` knows. Lists end with NULL.
 */
typedef struct ga_build {
  size_t struct_size;
  ga_context context; /**< NULL for a target. */
  const char *architecture;
  const char *source_name; /**< For the log, if the compiler ignores #line. */
  const char *source;
  const char *const *header_names;
  const char *const *headers;
  const char *const *options;
  const char *const *instances;      /**< C++ expressions that must name kernels. */
  const char *const *likely_kernels; /**< A guess from the text, which may save a second pass. */
  int debug;
  size_t flags; /**< ga_build_flag bits. */
  /** A guess from the text: a struct's name and its members, as "Body mass at.x at.y ids[0]". */
  const char *const *likely_members;
  /** Or NULL. Up to one whose name is NULL. The compiler need not be asked about these. */
  const ga_known_type *known_types;
} ga_build;

/** A header that the compiler finds by itself, and that its identity covers. */
typedef struct ga_own_header {
  size_t struct_size;
  /** NULL if there is none, "" if it has the name that was asked for, else the one to include. */
  const char *name;
  int has_host_code; /**< It is of use only in a build with GA_BUILD_DEVICE_CODE. */
} ga_own_header;

typedef struct ga_launch {
  size_t struct_size;
  ga_function function;
  unsigned int nd;
  int cooperative;
  size_t grid[3]; /**< 1 past nd. */
  size_t block[3];
  size_t shared;
  size_t arg_count;
  void *const *args; /**< Addresses of the values; NULL for GA_PARAM_LOCAL, which has a size. */
  const size_t *arg_sizes;
} ga_launch;

typedef enum ga_backend_flag {
  GA_BACKEND_PLATFORMS = 0x1, /**< Devices are named NAME0:0, and not NAME0. */
  GA_BACKEND_ADDRESSES = 0x2, /**< A ga_memory is an address, to which offsets can be added. */
  GA_BACKEND_TEMPLATES = 0x4, /**< The language has templates. */
  /** Builds come as one text with no headers, unless includes form a cycle or repeat a lot. */
  GA_BACKEND_JOINS_SOURCES = 0x8,
  /** The compiler refuses CUDA's host code, so a source that has some comes without it. */
  GA_BACKEND_DEVICE_CODE = 0x100
} ga_backend_flag;

typedef struct ga_backend {
  size_t struct_size;
  int version;         /**< GA_BACKEND_VERSION. */
  int flags;           /**< ga_backend_flag bits. */
  int rank;            /**< Of two devices of one kind, that of the higher rank is preferred. */
  int language;        /**< GA_USE_CUDA, GA_USE_OPENCL or 0. */
  const char *dialect; /**< The text of cluda.h. */

  /** The message of the calling thread's last failure. */
  const char *(*error)(void);
  /** Optional. A further table, such as GA_GRAPH_TABLE, or NULL. */
  const void *(*table)(const char *name);

  /** Starts the driver. A failure says what is missing. */
  int (*platform_count)(unsigned int *count);
  int (*device_count)(unsigned int platform, unsigned int *count);
  int (*device_info)(ga_device device, ga_device_info *info);
  /** A gpudevice_prop that is a number, and is 0 or absent in ga_device_info. */
  int (*device_property)(ga_device device, int property, int64_t *value);
  int (*device_flags)(ga_device device, int *flags);                  /**< Optional. */
  int (*device_set_flags)(ga_device device, int flags);               /**< Optional. */
  int (*device_reaches)(ga_device device, ga_device peer, int *does); /**< Optional. */
  /** Optional. Describes an architecture with no driver; GA_NODEV_ERROR if it is another's. */
  int (*target_info)(const char *architecture, ga_device_info *info);

  /** The core opens a device once, until it is reset. */
  int (*context_open)(ga_device device, ga_context *context);
  void (*context_close)(ga_context context);
  /** A gpusetting that is a limit, or the bank size in force. */
  int (*context_get)(ga_context context, int setting, size_t *value);
  int (*context_set)(ga_context context, int setting, size_t value);         /**< Optional. */
  int (*context_set_peer)(ga_context context, ga_context peer, int enabled); /**< Optional. */

  /** `is_default` asks for a stream that is ordered with the driver's own default one. */
  int (*stream_new)(ga_context context, int priority, int is_default, ga_stream *stream);
  ga_free stream_free;
  /** Checks that a foreign stream can be used, and gives its priority. */
  int (*stream_check)(ga_context context, ga_stream stream, int *priority);
  int (*stream_sync)(ga_context context, ga_stream stream);
  int (*stream_wait)(ga_context context, ga_stream stream, ga_event event);

  int (*event_record)(ga_context context, ga_stream stream, int timed, ga_event *event);
  ga_free event_free;
  int (*event_poll)(ga_context context, ga_event event, int *done);
  int (*event_wait)(ga_context context, ga_event event);
  int (*event_elapsed)(ga_context context, ga_event start, ga_event end, double *seconds);

  /** `kind` is a ga_memory_kind. *host stays NULL where the host cannot reach the memory. */
  int (*memory_new)(ga_context context, int kind, size_t size, ga_memory *memory, void **host);
  ga_free memory_free[4]; /**< By kind. */
  /** Checks that foreign memory can be used and has `size` bytes. */
  int (*memory_check)(ga_context context, ga_memory memory, size_t size);
  /** Needed without GA_BACKEND_ADDRESSES. The result is freed as device memory. */
  int (*memory_view)(ga_context context, ga_memory memory, size_t offset, size_t size,
                     ga_memory *view);
  /** Optional. Whether the driver reaches host memory that the core did not pin directly. */
  int (*memory_is_pinned)(ga_context context, const void *host, int *pinned);
  /** With `wait`, these two return when the stream is done. */
  int (*write)(ga_context context, ga_stream stream, ga_memory dst, size_t offset, const void *src,
               size_t size, int wait);
  int (*read)(ga_context context, ga_stream stream, void *dst, ga_memory src, size_t offset,
              size_t size, int wait);
  /** The ranges do not overlap. `src` may be on a device that this one reaches. */
  int (*copy)(ga_context context, ga_stream stream, ga_memory dst, size_t dst_offset, ga_memory src,
              size_t src_offset, size_t size);
  int (*fill)(ga_context context, ga_stream stream, ga_memory dst, size_t offset, size_t size,
              unsigned char value);

  /**
   * Text that differs whenever the compiler does, found without running it, and the folders of its
   * own headers. Both last as long as the process, and the list ends with NULL.
   */
  int (*compiler_info)(const char **identity, const char *const **include_dirs);
  int (*compile)(const ga_build *build, const ga_sink *sink);
  /** `architecture` is the one it was built for, or NULL for a file from the vendor's tools. */
  int (*module_load)(ga_context context, const char *architecture, const void *image, size_t size,
                     ga_module *module);
  ga_free module_free;
  /** Optional. Reports the kernels of a file from the vendor's tools. */
  int (*module_describe)(ga_context context, ga_module module, const ga_sink *sink);
  /** Optional. */
  int (*module_variable)(ga_context context, ga_module module, const char *symbol,
                         ga_memory *memory, size_t *size);

  int (*function_get)(ga_context context, ga_module module, const char *symbol, size_t param_count,
                      ga_function *function, ga_function_info *info);
  ga_free function_free; /**< Optional. */
  /** Optional. Resident blocks per multiprocessor. */
  int (*function_occupancy)(ga_context context, ga_function function, size_t block, size_t shared,
                            size_t *blocks);
  /** Optional. Applies a gpusetting that is a hint. */
  int (*function_set)(ga_context context, ga_function function, int setting, size_t value);
  int (*launch)(ga_context context, ga_stream stream, const ga_launch *launch);
  /** Optional. Whether the module, loaded from `image`, may have variables, listed or not. */
  int (*module_has_variables)(ga_context context, ga_module module, const void *image, size_t size,
                              int *has);
  /** Optional. Asked about each name that is no file of the user's. */
  int (*own_header)(const char *name, ga_own_header *header);
  /** Optional. Resident clusters on the whole device, for a function that has a `cluster`. */
  int (*function_clusters)(ga_context context, ga_function function, size_t block, size_t shared,
                           size_t *clusters);
  /**
   * Optional. Called once, before any other function. At any later time, `find` loads and gives a
   * service of the core's, such as GA_FRONTEND_TABLE, or NULL if that is not installed.
   */
  void (*take_services)(const void *(*find)(const char *name));
} ga_backend;

/** A step of a graph: a launch, else a copy if it has a `src`, else a fill. */
typedef struct ga_step {
  size_t struct_size;
  const ga_launch *launch;
  ga_memory dst;
  size_t dst_offset;
  ga_memory src;
  size_t src_offset;
  size_t size;
  unsigned char value;
} ga_step;

/** The name of ga_graph_table. Without it, the core queues a graph's steps one by one. */
#define GA_GRAPH_TABLE "graph"

typedef struct ga_graph_table {
  size_t struct_size;
  int (*graph_new)(ga_context context, ga_graph *graph);
  ga_free graph_free;
  /** Adds a step after all the others. */
  int (*add)(ga_context context, ga_graph graph, const ga_step *step);
  /** Follows the last `add`. */
  int (*prepare)(ga_context context, ga_graph graph);
  /** Changes a launch's arguments for later replays. */
  int (*update)(ga_context context, ga_graph graph, size_t index, const ga_launch *launch);
  int (*launch)(ga_context context, ga_stream stream, ga_graph graph);
} ga_graph_table;

/** The plugin's one export. It must not start the driver. */
GPUARRAY_PUBLIC const ga_backend *gpuarray_backend(void);

GPUARRAY_END_C

#endif
