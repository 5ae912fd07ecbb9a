/**
 * @file The optional table through which a plugin offers its vendor's BLAS library.
 *
 * The rules of backend.h hold. The core runs its own kernels for whatever a plugin does not take.
 */
#ifndef GPUARRAY_BACKEND_BLAS_H
#define GPUARRAY_BACKEND_BLAS_H

#include <gpuarray/backend.h>

GPUARRAY_BEGIN_C

/** The name of ga_blas_table. */
#define GA_BLAS_TABLE "blas"

/** Each is c = alpha a b + beta c, where a is m by k and b is k by n. */
typedef enum ga_blas_routine {
  GA_BLAS_DOT = 0,  /**< m, n and alpha are 1, and beta is 0. a and b are vectors. */
  GA_BLAS_GEMV = 1, /**< n is 1. b and c are vectors. */
  GA_BLAS_GER = 2,  /**< k and beta are 1. a and b are vectors. */
  GA_BLAS_GEMM = 3, /**< `count` products, which lie `batch_step` apart. */
  /** Each operand is `count` addresses in device memory. It needs GA_BACKEND_ADDRESSES. */
  GA_BLAS_GEMM_LIST = 4
} ga_blas_routine;

/** A vector, or a matrix in column-major order. Sizes count elements. */
typedef struct ga_blas_operand {
  ga_memory memory;
  size_t offset;
  size_t step; /**< The increment or the leading dimension, which is 1 or more. */
  size_t batch_step;
  int transposed; /**< The memory holds the transpose. Never so for c. */
} ga_blas_operand;

/** c overlaps neither a nor b. With a beta of 0, what c held must not matter. */
typedef struct ga_blas_call {
  size_t struct_size;
  int routine;  /**< A ga_blas_routine. */
  int typecode; /**< Of all three operands. Halves are added up as floats. */
  size_t m;
  size_t n;
  size_t k;
  size_t count;
  double alpha;
  double beta;
  ga_blas_operand a;
  ga_blas_operand b;
  ga_blas_operand c;
  size_t reach;     /**< No element lies this many or more from the start of its memory. */
  size_t alignment; /**< The bytes that every address in a list is a multiple of. */
} ga_blas_call;

typedef struct ga_blas_table {
  size_t struct_size;
  /** Whether `run` can do this. It must not load the library. */
  int (*takes)(const ga_blas_call *call);
  /** Loads the library, for work on one stream. A failure names the package to install. */
  int (*session_new)(ga_context context, ga_stream stream, void **session);
  ga_free session_free;
  /** Optional. Does the slow part of a routine's first call. It may overlap with `run`. */
  int (*prepare)(ga_context context, void *session, int routine, int typecode);
  /** Queues the work. The calls of one session never overlap. */
  int (*run)(ga_context context, void *session, const ga_blas_call *call);
} ga_blas_table;

GPUARRAY_END_C

#endif
