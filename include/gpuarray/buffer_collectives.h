/**
 * @file Communicators, and collectives on buffers.
 *
 * Every rank makes the same calls in the same order. A call that its own rank refuses sends
 * nothing, and the other ranks wait for its next. Once a rank has freed its communicator or exited,
 * they get GA_COMM_ERROR: from the collective or, if that is queued already, from every later wait
 * in the context. On NCCL a collective is queued on the context's stream; on MPI it returns when it
 * is done. Offsets count bytes, and `src` may overlap `dest`. GA_MAX and GA_MIN keep a NaN.
 */
#ifndef GPUARRAY_BUFFER_COLLECTIVES_H
#define GPUARRAY_BUFFER_COLLECTIVES_H

#include <gpuarray/buffer.h>

GPUARRAY_BEGIN_C

/** One rank's end of a group of contexts. It keeps its context alive. */
typedef struct _gpucomm gpucomm;

enum gpucomm_reduce_ops { GA_SUM = 0, GA_PROD = 1, GA_MAX = 2, GA_MIN = 3 };

#define GA_COMM_ID_BYTES 128

/** Names a group that is yet to form. One rank makes it, and sends its bytes to the others. */
typedef struct _gpucommCliqueId {
  char internal[GA_COMM_ID_BYTES];
} gpucommCliqueId;

/** What moves a communicator's data. */
typedef enum gpucomm_engine {
  GA_ENGINE_AUTO = 0,   /**< The vendor's if every rank has it and a device of its own, else MPI. */
  GA_ENGINE_VENDOR = 1, /**< The backend's own library: NCCL on CUDA. */
  GA_ENGINE_MPI = 2     /**< MPI, through host memory. Ranks may differ in their backends. */
} gpucomm_engine;

/** Makes an id for gpucomm_new(). GA_LOAD_ERROR if the backend's library is not installed. */
GPUARRAY_PUBLIC int gpucomm_gen_clique_id(gpucontext *ctx, gpucommCliqueId *comm_id);

/**
 * Joins a group as `rank`, and waits until all `ndev` ranks have. An id from a backend with no
 * library of its own makes a group on MPI, whose ranks must be all the processes of the job.
 */
GPUARRAY_PUBLIC int gpucomm_new(gpucomm **comm, gpucontext *ctx, gpucommCliqueId comm_id, int ndev,
                                int rank);

/**
 * Makes a group of the processes of an MPI communicator, which all call this. `mpi_comm` points to
 * the result of MPI_Comm_c2f() (in the standard ABI, MPI_Comm_toint()), or is NULL for the whole
 * job. If the program has not started MPI, the library loads and starts it, and ends it at exit. In
 * such a group, ranks that disagree on a collective all get a GA_VALUE_ERROR.
 */
GPUARRAY_PUBLIC int gpucomm_from_mpi(gpucomm **comm, gpucontext *ctx, const int *mpi_comm,
                                     int engine);

/**
 * Deals each machine's devices out to its processes, which all call this, and gives this one's name
 * for gpucontext_open(). GPUARRAY_DEVICE overrides it. The name lasts as long as the process.
 */
GPUARRAY_PUBLIC int gpucomm_mpi_device(const char **device, const int *mpi_comm);

/** Waits for the communicator's work, and frees it. Every rank calls it. */
GPUARRAY_PUBLIC void gpucomm_free(gpucomm *comm);

/** The message of the calling thread's last failure. */
GPUARRAY_PUBLIC const char *gpucomm_error(gpucontext *ctx);

/** Its context, borrowed. */
GPUARRAY_PUBLIC gpucontext *gpucomm_context(gpucomm *comm);

/** The number of ranks. */
GPUARRAY_PUBLIC int gpucomm_get_count(gpucomm *comm, int *devcount);

/** The caller's rank. */
GPUARRAY_PUBLIC int gpucomm_get_rank(gpucomm *comm, int *rank);

/** GA_ENGINE_VENDOR or GA_ENGINE_MPI. */
GPUARRAY_PUBLIC int gpucomm_get_engine(gpucomm *comm, int *engine);

/** Combines every rank's `count` elements into the `dest` of `root`. No other `dest` is used. */
GPUARRAY_PUBLIC int gpucomm_reduce(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest,
                                   size_t count, int typecode, int opcode, int root, gpucomm *comm);

/** Combines every rank's `count` elements into every rank's `dest`. */
GPUARRAY_PUBLIC int gpucomm_all_reduce(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest,
                                       size_t count, int typecode, int opcode, gpucomm *comm);

/** Combines every rank's `src`, which has `count` elements for each rank, and deals them out. */
GPUARRAY_PUBLIC int gpucomm_reduce_scatter(gpudata *src, size_t offsrc, gpudata *dest,
                                           size_t offdest, size_t count, int typecode, int opcode,
                                           gpucomm *comm);

/** Copies the `count` elements of `root` to every other rank. */
GPUARRAY_PUBLIC int gpucomm_broadcast(gpudata *array, size_t offset, size_t count, int typecode,
                                      int root, gpucomm *comm);

/** Puts every rank's `count` elements, in the order of the ranks, into every rank's `dest`. */
GPUARRAY_PUBLIC int gpucomm_all_gather(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest,
                                       size_t count, int typecode, gpucomm *comm);

GPUARRAY_END_C

#endif
