/** @file A plugin's optional table for its vendor's collectives. Without it, the core uses MPI. */
#ifndef GPUARRAY_BACKEND_COLLECTIVES_H
#define GPUARRAY_BACKEND_COLLECTIVES_H

#include <gpuarray/backend.h>
#include <gpuarray/buffer_collectives.h>

GPUARRAY_BEGIN_C

/** The name of ga_collectives_table. */
#define GA_COLLECTIVES_TABLE "collectives"

typedef void *ga_comm;

typedef enum ga_collective_kind {
  GA_COLLECTIVE_REDUCE = 0,
  GA_COLLECTIVE_ALL_REDUCE = 1,
  GA_COLLECTIVE_REDUCE_SCATTER = 2,
  GA_COLLECTIVE_BROADCAST = 3,
  GA_COLLECTIVE_ALL_GATHER = 4
} ga_collective_kind;

/**
 * The two ranges are aligned. Either they are apart, or the shorter one is this rank's part of the
 * longer. Memory that this rank has no use for is NULL.
 */
typedef struct ga_collective {
  size_t struct_size;
  int kind; /**< A ga_collective_kind. */
  int typecode;
  int opcode;
  int root;
  size_t count; /**< The elements of one rank's part. */
  ga_memory src;
  size_t src_offset;
  ga_memory dst;
  size_t dst_offset;
} ga_collective;

typedef struct ga_collectives_table {
  size_t struct_size;
  /** Loads the vendor's library. A failure says what to install. */
  int (*load)(void);
  /** Whether it takes a type. It must take GA_UBYTE, GA_FLOAT, GA_DOUBLE and 32 and 64-bit
   * integers.
   */
  int (*has_type)(int typecode);
  int (*id_new)(ga_context context, gpucommCliqueId *id);
  /** Waits for the other ranks. */
  int (*comm_new)(ga_context context, const gpucommCliqueId *id, int count, int rank,
                  ga_comm *comm);
  ga_free comm_free;
  /** Queues a collective. It may wait for the other ranks. */
  int (*run)(ga_context context, ga_stream stream, ga_comm comm, const ga_collective *collective);
  /**
   * Optional, with `comm_abort`. Fails if queued work can never end, as when a connection is lost.
   * Both are called on a thread of their own, while `run` may be waiting.
   */
  int (*comm_check)(ga_context context, ga_comm comm);
  /** Ends the queued work unfinished, and makes `run` fail. `comm_free` still follows. */
  int (*comm_abort)(ga_context context, ga_comm comm);
} ga_collectives_table;

GPUARRAY_END_C

#endif
