/**
 * @file Products of arrays, under the rules of array.h and buffer_blas.h.
 *
 * The operands of a call have one type, and any strides. For the GpuArray_r functions a type other
 * than GA_HALF, GA_FLOAT and GA_DOUBLE is a GA_INVALID_ERROR. With `nocopy` no operand is copied:
 * strides that the vendor's library cannot take go to a slower kernel, and an operand that is not
 * aligned, or that overlaps the output, is a GA_COPY_ERROR.
 */
#ifndef GPUARRAY_BLAS_H
#define GPUARRAY_BLAS_H

#include <gpuarray/array.h>
#include <gpuarray/buffer_blas.h>

GPUARRAY_BEGIN_C

/**
 * Makes `result`, in C order, as NumPy's matmul does: a vector is a row on the left and a column on
 * the right, and the axes before the last two broadcast. It takes booleans and all numbers.
 */
GPUARRAY_PUBLIC int GpuArray_matmul(GpuArray *result, const GpuArray *a, const GpuArray *b);

/** Z = X . Y, for two vectors and an array of no dimensions. */
GPUARRAY_PUBLIC int GpuArray_rdot(GpuArray *X, GpuArray *Y, GpuArray *Z, int nocopy);

/** Y = alpha op(A) X + beta Y. */
GPUARRAY_PUBLIC int GpuArray_rgemv(cb_transpose transA, double alpha, GpuArray *A, GpuArray *X,
                                   double beta, GpuArray *Y, int nocopy);

/** C = alpha op(A) op(B) + beta C. */
GPUARRAY_PUBLIC int GpuArray_rgemm(cb_transpose transA, cb_transpose transB, double alpha,
                                   GpuArray *A, GpuArray *B, double beta, GpuArray *C, int nocopy);

/** Adds alpha times the outer product of X and Y to A. */
GPUARRAY_PUBLIC int GpuArray_rger(double alpha, GpuArray *X, GpuArray *Y, GpuArray *A, int nocopy);

/** GpuArray_rgemm() for each index of the first of three axes. */
GPUARRAY_PUBLIC int GpuArray_rgemmBatch_3d(cb_transpose transA, cb_transpose transB, double alpha,
                                           GpuArray *A, GpuArray *B, double beta, GpuArray *C,
                                           int nocopy);

/* The arrays decide the precision, whichever name is used. */
#define GpuArray_hdot GpuArray_rdot
#define GpuArray_sdot GpuArray_rdot
#define GpuArray_ddot GpuArray_rdot
#define GpuArray_hgemv GpuArray_rgemv
#define GpuArray_sgemv GpuArray_rgemv
#define GpuArray_dgemv GpuArray_rgemv
#define GpuArray_hgemm GpuArray_rgemm
#define GpuArray_sgemm GpuArray_rgemm
#define GpuArray_dgemm GpuArray_rgemm
#define GpuArray_hger GpuArray_rger
#define GpuArray_sger GpuArray_rger
#define GpuArray_dger GpuArray_rger
#define GpuArray_hgemmBatch_3d GpuArray_rgemmBatch_3d
#define GpuArray_sgemmBatch_3d GpuArray_rgemmBatch_3d
#define GpuArray_dgemmBatch_3d GpuArray_rgemmBatch_3d

GPUARRAY_END_C

#endif
