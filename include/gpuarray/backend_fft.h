/**
 * @file The optional table through which a plugin offers a library's Fourier transforms.
 *
 * The rules of backend.h hold. The core does layouts and scaling.
 */
#ifndef GPUARRAY_BACKEND_FFT_H
#define GPUARRAY_BACKEND_FFT_H

#include <gpuarray/backend.h>

GPUARRAY_BEGIN_C

/** The name of ga_fft_table. */
#define GA_FFT_TABLE "fft"

/** A real signal's spectrum has n / 2 + 1 values on the last axis, and lies apart from it. */
typedef enum ga_fft_kind {
  GA_FFT_COMPLEX = 0,
  GA_FFT_FROM_REAL = 1, /**< Forwards. The source is aligned as a complex number is. */
  GA_FFT_TO_REAL = 2    /**< Backwards. The source is exactly Hermitian, and may be written over. */
} ga_fft_kind;

/** `batch` arrays in C order, which lie end to end. Each is transformed on all its axes. */
typedef struct ga_fft_shape {
  size_t struct_size;
  int typecode;    /**< GA_CFLOAT or GA_CDOUBLE. */
  int rank;        /**< From 1 to 3. */
  size_t sizes[3]; /**< The signal's. Each is 2 or more. */
  size_t batch;
  int kind; /**< A ga_fft_kind. */
} ga_fft_shape;

typedef struct ga_fft_call {
  size_t struct_size;
  int inverse; /**< The exponent's sign is positive. Neither direction is scaled. */
  ga_memory source;
  size_t source_offset; /**< In bytes. */
  ga_memory result;     /**< The source's memory, whose offset is then 0, or apart from it. */
  ga_memory workspace;  /**< NULL if the plan asked for none. */
} ga_fft_call;

typedef struct ga_fft_table {
  size_t struct_size;
  /** Plans for one stream, and gives the bytes that a call needs. A failure names the package. */
  int (*plan_new)(ga_context context, ga_stream stream, const ga_fft_shape *shape, void **plan,
                  size_t *workspace);
  ga_free plan_free;
  /** Queues the work. The calls of one plan never overlap. */
  int (*run)(ga_context context, void *plan, const ga_fft_call *call);
  /** If 0, every plan is GA_FFT_COMPLEX, and the core makes real transforms of those. */
  int takes_reals;
} ga_fft_table;

GPUARRAY_END_C

#endif
