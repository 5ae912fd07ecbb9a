"""The constants and structs of the C interface.

scripts/declarations.py writes this file from the public headers.
"""

# fmt: off
# ruff: noqa: E501, RUF100

import ctypes as c

GPUARRAY_VERSION = "1.0.0"
GA_USE_SMALL = 2
GA_USE_DOUBLE = 4
GA_USE_COMPLEX = 8
GA_USE_HALF = 16
GA_USE_CUDA = 8192
GA_USE_OPENCL = 16384
GA_USE_GRID_STRIDE = 32768
GA_BUFFER = -1
GA_BOOL = 0
GA_BYTE = 1
GA_UBYTE = 2
GA_SHORT = 3
GA_USHORT = 4
GA_INT = 5
GA_UINT = 6
GA_LONG = 7
GA_ULONG = 8
GA_LONGLONG = 9
GA_ULONGLONG = 10
GA_FLOAT = 11
GA_DOUBLE = 12
GA_QUAD = 13
GA_CFLOAT = 14
GA_CDOUBLE = 15
GA_CQUAD = 16
GA_BFLOAT16X2 = 21
GA_BFLOAT16 = 22
GA_HALF = 23
GA_SIZE = 24
GA_SSIZE = 25
GA_NBASE = 26
GA_DELIM = 255
GA_BYTE2 = 256
GA_UBYTE2 = 257
GA_BYTE3 = 258
GA_UBYTE3 = 259
GA_BYTE4 = 260
GA_UBYTE4 = 261
GA_BYTE8 = 262
GA_UBYTE8 = 263
GA_BYTE16 = 264
GA_UBYTE16 = 265
GA_SHORT2 = 266
GA_USHORT2 = 267
GA_SHORT3 = 268
GA_USHORT3 = 269
GA_SHORT4 = 270
GA_USHORT4 = 271
GA_SHORT8 = 272
GA_USHORT8 = 273
GA_SHORT16 = 274
GA_USHORT16 = 275
GA_INT2 = 276
GA_UINT2 = 277
GA_INT3 = 278
GA_UINT3 = 279
GA_INT4 = 280
GA_UINT4 = 281
GA_INT8 = 282
GA_UINT8 = 283
GA_INT16 = 284
GA_UINT16 = 285
GA_LONG2 = 286
GA_ULONG2 = 287
GA_LONG3 = 288
GA_ULONG3 = 289
GA_LONG4 = 290
GA_ULONG4 = 291
GA_LONG8 = 292
GA_ULONG8 = 293
GA_LONG16 = 294
GA_ULONG16 = 295
GA_FLOAT2 = 296
GA_FLOAT4 = 297
GA_FLOAT8 = 298
GA_FLOAT16 = 299
GA_DOUBLE2 = 300
GA_DOUBLE4 = 301
GA_DOUBLE8 = 302
GA_DOUBLE16 = 303
GA_HALF2 = 304
GA_HALF4 = 305
GA_HALF8 = 306
GA_HALF16 = 307
GA_NVEC = 308
GA_ENDVEC = 512
GA_ANY_ORDER = -1
GA_C_ORDER = 0
GA_F_ORDER = 1
cb_row = 0
cb_column = 1
cb_no_trans = 0
cb_trans = 1
cb_conj_trans = 2
cb_left = 0
cb_right = 1
cb_upper = 0
cb_lower = 1
GA_SUM = 0
GA_PROD = 1
GA_MAX = 2
GA_MIN = 3
GA_ENGINE_AUTO = 0
GA_ENGINE_VENDOR = 1
GA_ENGINE_MPI = 2
GA_KIND_GPU = 0
GA_KIND_OTHER = 1
GA_KIND_CPU = 2
GA_COMPUTE_MODE_DEFAULT = 0
GA_COMPUTE_MODE_EXCLUSIVE = 1
GA_COMPUTE_MODE_PROHIBITED = 2
GA_COMPUTE_MODE_EXCLUSIVE_PROCESS = 3
GA_DEVICE_NAME = 0
GA_DEVICE_ID = 1
GA_DEVICE_KIND = 2
GA_DEVICE_PLATFORM = 3
GA_DEVICE_COMPUTE_CAPABILITY_MAJOR = 4
GA_DEVICE_COMPUTE_CAPABILITY_MINOR = 5
GA_DEVICE_GLOBAL_MEMORY = 6
GA_DEVICE_CONSTANT_MEMORY = 7
GA_DEVICE_FREE_MEMORY = 8
GA_DEVICE_MAX_ALLOCATION = 9
GA_DEVICE_SHARED_MEMORY_PER_BLOCK = 10
GA_DEVICE_SHARED_MEMORY_PER_MULTIPROCESSOR = 11
GA_DEVICE_REGISTERS_PER_BLOCK = 12
GA_DEVICE_REGISTERS_PER_MULTIPROCESSOR = 13
GA_DEVICE_WARP_SIZE = 14
GA_DEVICE_MAX_THREADS_PER_BLOCK = 15
GA_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR = 16
GA_DEVICE_MAX_BLOCKS_PER_MULTIPROCESSOR = 17
GA_DEVICE_MAX_BLOCK_X = 18
GA_DEVICE_MAX_BLOCK_Y = 19
GA_DEVICE_MAX_BLOCK_Z = 20
GA_DEVICE_MAX_GRID_X = 21
GA_DEVICE_MAX_GRID_Y = 22
GA_DEVICE_MAX_GRID_Z = 23
GA_DEVICE_MAX_TEXTURE_1D = 24
GA_DEVICE_MAX_TEXTURE_2D_WIDTH = 25
GA_DEVICE_MAX_TEXTURE_2D_HEIGHT = 26
GA_DEVICE_MAX_TEXTURE_3D_WIDTH = 27
GA_DEVICE_MAX_TEXTURE_3D_HEIGHT = 28
GA_DEVICE_MAX_TEXTURE_3D_DEPTH = 29
GA_DEVICE_TEXTURE_ALIGNMENT = 30
GA_DEVICE_MAX_PITCH = 31
GA_DEVICE_CLOCK_KHZ = 32
GA_DEVICE_MEMORY_CLOCK_KHZ = 33
GA_DEVICE_MEMORY_BUS_BITS = 34
GA_DEVICE_L2_CACHE_SIZE = 35
GA_DEVICE_MULTIPROCESSORS = 36
GA_DEVICE_COMPUTE_MODE = 37
GA_DEVICE_COPY_OVERLAP = 38
GA_DEVICE_CONCURRENT_KERNELS = 39
GA_DEVICE_ASYNC_ENGINES = 40
GA_DEVICE_ECC = 41
GA_DEVICE_PCI_DOMAIN = 42
GA_DEVICE_PCI_BUS = 43
GA_DEVICE_PCI_DEVICE = 44
GA_DEVICE_TCC_DRIVER = 45
GA_DEVICE_KERNEL_TIMEOUT = 46
GA_DEVICE_INTEGRATED = 47
GA_DEVICE_MAPPED_HOST_MEMORY = 48
GA_DEVICE_UNIFIED_ADDRESSING = 49
GA_DEVICE_MANAGED_MEMORY = 50
GA_DEVICE_STREAM_PRIORITIES = 51
GA_DEVICE_MAX_STREAM_PRIORITY = 52
GA_DEVICE_GLOBAL_L1_CACHE = 53
GA_DEVICE_LOCAL_L1_CACHE = 54
GA_DEVICE_MULTI_GPU_BOARD = 55
GA_DEVICE_MULTI_GPU_BOARD_GROUP = 56
GA_DEVICE_COOPERATIVE_LAUNCH = 57
GA_DEVICE_DOUBLE_PRECISION = 58
GA_DEVICE_DLPACK_TYPE = 59
GA_DEVICE_NATIVE_ADDRESSES = 60
GA_DEVICE_PADDED_TRIPLES = 61
GA_DEVICE_FLAG_WAIT_AUTO = 0
GA_DEVICE_FLAG_WAIT_SPIN = 1
GA_DEVICE_FLAG_WAIT_YIELD = 2
GA_DEVICE_FLAG_WAIT_BLOCKING = 4
GA_DEVICE_FLAG_MAP_HOST = 8
GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY = 16
GA_SETTING_STACK_SIZE = 0
GA_SETTING_PRINTF_BUFFER_SIZE = 1
GA_SETTING_MALLOC_HEAP_SIZE = 2
GA_SETTING_SYNC_DEPTH = 3
GA_SETTING_PENDING_LAUNCHES = 4
GA_SETTING_L2_FETCH_SIZE = 5
GA_SETTING_PERSISTING_L2_SIZE = 6
GA_SETTING_CACHE_PREFERENCE = 7
GA_SETTING_BANK_SIZE = 8
GA_SETTING_POOL_LIMIT = 9
GA_PREFER_NONE = 0
GA_PREFER_SHARED = 1
GA_PREFER_L1 = 2
GA_PREFER_EQUAL = 3
GA_CONTEXT_CHECK = 1
GA_PARAM_POINTER = 1
GA_PARAM_CONST = 2
GA_PARAM_NARROWED = 4
GA_PARAM_UNTYPED = 8
GA_PARAM_LOCAL = 16
GA_PARAM_VIEW = 32
GA_KERNEL_CONSTANT_BYTES = 0
GA_KERNEL_LOCAL_BYTES = 1
GA_KERNEL_SHARED_BYTES = 2
GA_KERNEL_REGISTERS = 3
GA_KERNEL_MAX_THREADS_PER_BLOCK = 4
GA_KERNEL_BLOCK_MULTIPLE = 5
GA_LIMITED_BY_THREADS = 0
GA_LIMITED_BY_BLOCKS = 1
GA_LIMITED_BY_REGISTERS = 2
GA_LIMITED_BY_SHARED_MEMORY = 3
GA_LAUNCH_SCHEDULE = 1
GA_LAUNCH_COOPERATIVE = 2
GA_PROGRAM_DEBUG = 1
GA_PROGRAM_OWN_STREAM = 2
GA_NO_ERROR = 0
GA_MEMORY_ERROR = 1
GA_VALUE_ERROR = 2
GA_IMPL_ERROR = 3
GA_INVALID_ERROR = 4
GA_UNSUPPORTED_ERROR = 5
GA_SYS_ERROR = 6
GA_RUN_ERROR = 7
GA_DEVSUP_ERROR = 8
GA_READONLY_ERROR = 9
GA_WRITEONLY_ERROR = 10
GA_BLAS_ERROR = 11
GA_UNALIGNED_ERROR = 12
GA_COPY_ERROR = 13
GA_NODEV_ERROR = 14
GA_MISC_ERROR = 15
GA_COMM_ERROR = 16
GA_XLARGE_ERROR = 17
GA_LOAD_ERROR = 18
GA_TYPE_ERROR = 19
GA_INDEX_ERROR = 20
GA_OVERFLOW_ERROR = 21
GA_KERNEL_ERROR = 22
GA_REDUCE_SUM = 0
GA_REDUCE_PROD = 1
GA_REDUCE_MAX = 2
GA_REDUCE_MIN = 3
GA_REDUCE_ARGMIN = 4
GA_REDUCE_ARGMAX = 5
GA_REDUCE_ANY = 6
GA_REDUCE_ALL = 7
GA_REDUCE_MEAN = 8
GA_INDEX_SLICE = 0
GA_INDEX_POSITION = 1
GA_INDEX_NEW_AXIS = 2
GA_INDEX_ELLIPSIS = 3
GA_FFT_NORM_BACKWARD = 0
GA_FFT_NORM_ORTHO = 1
GA_FFT_NORM_FORWARD = 2
GA_SHARE_LENT = 1
GA_SHARE_ANY_STREAM = 2
GA_SHARE_HOST = 4
GA_RANDOM_UNIFORM = 0
GA_RANDOM_NORMAL = 1
GA_RANDOM_EXPONENTIAL = 2
GA_TRIAL_TIMED = 0
GA_TRIAL_DROPPED = 1
GA_TRIAL_FAILED = 2
GA_TRIAL_WRONG = 3
GA_TUNE_NO_STORE = 1
GA_ALIGNED = 256
GA_BEHAVED = 1280
GA_BUFFER_DEV = 0
GA_BUFFER_HOST = 8
GA_BUFFER_INIT = 4
GA_BUFFER_MANAGED = 32
GA_BUFFER_MASK = 65535
GA_BUFFER_PROP_CTX = 512
GA_BUFFER_PROP_REFCNT = 513
GA_BUFFER_PROP_SIZE = 514
GA_BUFFER_PROP_START = 512
GA_BUFFER_READ_ONLY = 1
GA_BUFFER_READ_WRITE = 0
GA_BUFFER_WRITE_ONLY = 2
GA_CARRAY = 1281
GA_COMM_ID_BYTES = 128
GA_CTX_PROP_BIN_ID = 7
GA_CTX_PROP_DEVNAME = 1
GA_CTX_PROP_ERRBUF = 8
GA_CTX_PROP_FREE_GMEM = 10
GA_CTX_PROP_LARGEST_MEMBLOCK = 20
GA_CTX_PROP_LMEMSIZE = 3
GA_CTX_PROP_MAXGSIZE0 = 12
GA_CTX_PROP_MAXGSIZE1 = 13
GA_CTX_PROP_MAXGSIZE2 = 14
GA_CTX_PROP_MAXLSIZE0 = 15
GA_CTX_PROP_MAXLSIZE1 = 16
GA_CTX_PROP_MAXLSIZE2 = 17
GA_CTX_PROP_NATIVE_FLOAT16 = 11
GA_CTX_PROP_NUMPROCS = 4
GA_CTX_PROP_QUEUED_WRITE = 64
GA_CTX_PROP_TOTAL_GMEM = 9
GA_CTX_PROP_UNIQUE_ID = 19
GA_CTX_SCHED_AUTO = 0
GA_CTX_SCHED_MULTI = 2
GA_CTX_SCHED_SINGLE = 1
GA_C_CONTIGUOUS = 1
GA_DEFAULT_TYPE = -2
GA_FARRAY = 1282
GA_FFT_INVERSE = 1
GA_FFT_REAL = 2
GA_F_CONTIGUOUS = 2
GA_INDICES_FLAT = 1
GA_INDICES_VALID = 2
GA_KERNEL_PROP_CTX = 1024
GA_KERNEL_PROP_MAXLSIZE = 1025
GA_KERNEL_PROP_NUMARGS = 1027
GA_KERNEL_PROP_PREFLSIZE = 1026
GA_KERNEL_PROP_START = 1024
GA_KERNEL_PROP_TYPES = 1028
GA_NULL_BUFFER = -1
GA_OPAQUE = -2
GA_WRITEABLE = 1024
GE_ALLOCATE = 2048
GE_BROADCAST = 256
GE_CONVERT_F16 = 2
GE_NOADDR64 = 1
GE_NOCOLLAPSE = 512
GE_PADSHAPE = 1024
GE_RAW = 8
GE_READ = 2
GE_SCALAR = 1
GE_WRITE = 4


class Sized(c.Structure):
    """A struct that begins with its own size."""

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=c.sizeof(self), **fields)


class gpuelemwise_arg(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("typecode", c.c_int),
        ("flags", c.c_int),
    )


class gpuarray_type(c.Structure):
    _fields_ = (
        ("cluda_name", c.c_char_p),
        ("size", c.c_size_t),
        ("align", c.c_size_t),
        ("typecode", c.c_int),
    )


class ga_half_t(c.Structure):
    _fields_ = (
        ("h", c.c_uint16),
    )


class GpuArray(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("dimensions", c.POINTER(c.c_size_t)),
        ("strides", c.POINTER(c.c_ssize_t)),
        ("offset", c.c_size_t),
        ("nd", c.c_uint),
        ("flags", c.c_int),
        ("typecode", c.c_int),
    )


class gpucommCliqueId(c.Structure):
    _fields_ = (
        ("internal", c.c_char * 128),
    )


class GpuKernel(c.Structure):
    _fields_ = (
        ("k", c.c_void_p),
        ("args", c.POINTER(c.c_void_p)),
    )


class gpuorder(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("stream", c.c_void_p),
        ("wait_events", c.POINTER(c.c_void_p)),
        ("wait_event_count", c.c_size_t),
        ("wait_buffers", c.POINTER(c.c_void_p)),
        ("wait_buffer_count", c.c_size_t),
        ("done", c.POINTER(c.c_void_p)),
    )


class gpufield(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("next", c.c_void_p),
        ("name", c.c_char_p),
        ("offset", c.c_size_t),
        ("size", c.c_size_t),
        ("typecode", c.c_int),
    )


class gpuparam(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("name", c.c_char_p),
        ("type", c.c_char_p),
        ("size", c.c_size_t),
        ("offset", c.c_size_t),
        ("typecode", c.c_int),
        ("flags", c.c_int),
        ("struct_bytes", c.c_size_t),
        ("fields", c.POINTER(gpufield)),
        ("rank", c.c_size_t),
    )


class gpukernel_info(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("name", c.c_char_p),
        ("param_count", c.c_size_t),
        ("packed_size", c.c_size_t),
        ("required_block", c.c_size_t * 3),
        ("has_last_local", c.c_size_t),
        ("problem", c.c_char_p),
        ("is_translated", c.c_size_t),
    )


class gpuoccupancy(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("blocks", c.c_size_t),
        ("modelled_blocks", c.c_size_t),
        ("fraction", c.c_double),
        ("limited_by", c.c_int),
    )


class gpulaunch(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("nd", c.c_uint),
        ("flags", c.c_int),
        ("grid", c.c_size_t * 3),
        ("block", c.c_size_t * 3),
        ("n", c.c_size_t * 3),
        ("shared", c.c_size_t),
        ("args", c.POINTER(c.c_void_p)),
        ("arg_count", c.c_size_t),
        ("packed", c.c_void_p),
        ("packed_size", c.c_size_t),
    )


class gpucall(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("kernel", c.POINTER(GpuKernel)),
        ("order", c.POINTER(gpuorder)),
        ("rest_size", c.c_size_t),
        ("natives", c.c_uint64),
    )


class gpusource(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("strings", c.POINTER(c.c_char_p)),
        ("lengths", c.POINTER(c.c_size_t)),
        ("string_count", c.c_size_t),
        ("path", c.c_char_p),
        ("options", c.POINTER(c.c_char_p)),
        ("include_dirs", c.POINTER(c.c_char_p)),
        ("defines", c.POINTER(c.c_char_p)),
        ("headers", c.POINTER(c.c_char_p)),
        ("instances", c.POINTER(c.c_char_p)),
        ("target", c.c_char_p),
        ("flags", c.c_int),
        ("link", c.POINTER(c.c_char_p)),
        ("language", c.c_char_p),
    )


class gpucache_info(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("path", c.c_char_p),
        ("entries", c.c_size_t),
        ("bytes", c.c_size_t),
        ("limit", c.c_size_t),
        ("memory_hits", c.c_size_t),
        ("disk_hits", c.c_size_t),
        ("compiles", c.c_size_t),
    )


class gpuimage(c.Structure):
    _fields_ = (
        ("bytes", c.c_void_p),
        ("size", c.c_size_t),
    )


class gpureduction_source(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("args", c.POINTER(gpuelemwise_arg)),
        ("arg_count", c.c_uint),
        ("total_type", c.c_int),
        ("map", c.c_char_p),
        ("combine", c.c_char_p),
        ("identity", c.c_char_p),
        ("finish", c.c_char_p),
        ("preamble", c.c_char_p),
    )


class gpuoperand(c.Structure):
    _fields_ = (
        ("array", c.POINTER(GpuArray)),
        ("typecode", c.c_int),
        ("weak", c.c_int),
        ("integer", c.c_int64),
        ("real", c.c_double),
        ("imag", c.c_double),
    )


class gpuindex(c.Structure):
    _fields_ = (
        ("kind", c.c_int),
        ("start", c.c_int64),
        ("stop", c.c_int64),
        ("step", c.c_int64),
    )


class GpuArrayIpcMemHandle(c.Structure):
    _fields_ = (
        ("priv", c.c_char * 64),
    )


class gpupool_info(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("used_bytes", c.c_size_t),
        ("idle_bytes", c.c_size_t),
        ("peak_bytes", c.c_size_t),
        ("hits", c.c_size_t),
        ("misses", c.c_size_t),
    )


class gputrial(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("variant", c.c_size_t),
        ("grid", c.c_size_t * 3),
        ("block", c.c_size_t * 3),
        ("seconds", c.c_double),
        ("message", c.c_char_p),
        ("status", c.c_int),
    )


class gputune_options(Sized):
    _fields_ = (
        ("struct_size", c.c_size_t),
        ("variants", c.POINTER(c.c_void_p)),
        ("launches", c.POINTER(c.POINTER(gpulaunch))),
        ("variant_count", c.c_size_t),
        ("tolerance", c.c_double),
        ("max_block", c.c_size_t),
        ("report", c.c_void_p),
        ("user", c.c_void_p),
        ("flags", c.c_int),
    )
