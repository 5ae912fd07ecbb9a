/**
 * @file BLAS on buffers, in half (h), single (s) and double (d) precision.
 *
 * Offsets, increments, leading dimensions and strides count elements. With a negative increment a
 * vector runs backwards, and its offset is still that of its lowest address. Work is queued on the
 * context's stream. Halves are added up as floats. With a beta of 0 the output is not read, and
 * with an alpha of 0 the inputs are not. Any size may be 0. An output may overlap the inputs.
 *
 * An operand that reaches outside its buffer, a leading dimension that is too small, and an output
 * whose elements overlap are each a GA_VALUE_ERROR, and nothing is written. `flags` is 0. A missing
 * library is a GA_LOAD_ERROR, and a call while a graph is recorded a GA_INVALID_ERROR.
 */
#ifndef GPUARRAY_BUFFER_BLAS_H
#define GPUARRAY_BUFFER_BLAS_H

#include <gpuarray/buffer.h>

GPUARRAY_BEGIN_C

typedef enum _cb_order { cb_row = 0, cb_column = 1 } cb_order;
#define cb_c cb_row
#define cb_fortran cb_column

/** The types are real, so cb_conj_trans is cb_trans. */
typedef enum _cb_transpose { cb_no_trans = 0, cb_trans = 1, cb_conj_trans = 2 } cb_transpose;

/** No function takes these two. */
typedef enum _cb_side { cb_left = 0, cb_right = 1 } cb_side;
typedef enum _cb_uplo { cb_upper = 0, cb_lower = 1 } cb_uplo;

/** Loads the vendor's library now. Otherwise the first call that needs it does. */
GPUARRAY_PUBLIC int gpublas_setup(gpucontext *ctx);

/** Frees what the vendor's library holds for the context, which may wait for its work. */
GPUARRAY_PUBLIC void gpublas_teardown(gpucontext *ctx);

/** The calling thread's last message, as gpucontext_error() gives it. */
GPUARRAY_PUBLIC const char *gpublas_error(gpucontext *ctx);

/** Z = X . Y, for vectors of N elements. */
GPUARRAY_PUBLIC int gpublas_hdot(size_t N, gpudata *X, size_t offX, size_t incX, gpudata *Y,
                                 size_t offY, size_t incY, gpudata *Z, size_t offZ);
GPUARRAY_PUBLIC int gpublas_sdot(size_t N, gpudata *X, size_t offX, size_t incX, gpudata *Y,
                                 size_t offY, size_t incY, gpudata *Z, size_t offZ);
GPUARRAY_PUBLIC int gpublas_ddot(size_t N, gpudata *X, size_t offX, size_t incX, gpudata *Y,
                                 size_t offY, size_t incY, gpudata *Z, size_t offZ);

/** Y = alpha op(A) X + beta Y, where A is M by N. */
GPUARRAY_PUBLIC int gpublas_hgemv(cb_order order, cb_transpose transA, size_t M, size_t N,
                                  float alpha, gpudata *A, size_t offA, size_t lda, gpudata *X,
                                  size_t offX, int incX, float beta, gpudata *Y, size_t offY,
                                  int incY);
GPUARRAY_PUBLIC int gpublas_sgemv(cb_order order, cb_transpose transA, size_t M, size_t N,
                                  float alpha, gpudata *A, size_t offA, size_t lda, gpudata *X,
                                  size_t offX, int incX, float beta, gpudata *Y, size_t offY,
                                  int incY);
GPUARRAY_PUBLIC int gpublas_dgemv(cb_order order, cb_transpose transA, size_t M, size_t N,
                                  double alpha, gpudata *A, size_t offA, size_t lda, gpudata *X,
                                  size_t offX, int incX, double beta, gpudata *Y, size_t offY,
                                  int incY);

/** C = alpha op(A) op(B) + beta C, where op(A) is M by K and op(B) is K by N. */
GPUARRAY_PUBLIC int gpublas_hgemm(cb_order order, cb_transpose transA, cb_transpose transB,
                                  size_t M, size_t N, size_t K, float alpha, gpudata *A,
                                  size_t offA, size_t lda, gpudata *B, size_t offB, size_t ldb,
                                  float beta, gpudata *C, size_t offC, size_t ldc);
GPUARRAY_PUBLIC int gpublas_sgemm(cb_order order, cb_transpose transA, cb_transpose transB,
                                  size_t M, size_t N, size_t K, float alpha, gpudata *A,
                                  size_t offA, size_t lda, gpudata *B, size_t offB, size_t ldb,
                                  float beta, gpudata *C, size_t offC, size_t ldc);
GPUARRAY_PUBLIC int gpublas_dgemm(cb_order order, cb_transpose transA, cb_transpose transB,
                                  size_t M, size_t N, size_t K, double alpha, gpudata *A,
                                  size_t offA, size_t lda, gpudata *B, size_t offB, size_t ldb,
                                  double beta, gpudata *C, size_t offC, size_t ldc);

/** Adds alpha times the outer product of X and Y to A, which is M by N. */
GPUARRAY_PUBLIC int gpublas_hger(cb_order order, size_t M, size_t N, float alpha, gpudata *X,
                                 size_t offX, int incX, gpudata *Y, size_t offY, int incY,
                                 gpudata *A, size_t offA, size_t lda);
GPUARRAY_PUBLIC int gpublas_sger(cb_order order, size_t M, size_t N, float alpha, gpudata *X,
                                 size_t offX, int incX, gpudata *Y, size_t offY, int incY,
                                 gpudata *A, size_t offA, size_t lda);
GPUARRAY_PUBLIC int gpublas_dger(cb_order order, size_t M, size_t N, double alpha, gpudata *X,
                                 size_t offX, int incX, gpudata *Y, size_t offY, int incY,
                                 gpudata *A, size_t offA, size_t lda);

/** gemm on matrices that lie a stride apart. A stride may be negative, and an input's may be 0. */
GPUARRAY_PUBLIC int gpublas_hgemm3D(cb_order order, cb_transpose transA, cb_transpose transB,
                                    size_t M, size_t N, size_t K, float alpha, gpudata *A,
                                    size_t offA, size_t lda, ssize_t strideA, gpudata *B,
                                    size_t offB, size_t ldb, ssize_t strideB, float beta,
                                    gpudata *C, size_t offC, size_t ldc, ssize_t strideC,
                                    size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_sgemm3D(cb_order order, cb_transpose transA, cb_transpose transB,
                                    size_t M, size_t N, size_t K, float alpha, gpudata *A,
                                    size_t offA, size_t lda, ssize_t strideA, gpudata *B,
                                    size_t offB, size_t ldb, ssize_t strideB, float beta,
                                    gpudata *C, size_t offC, size_t ldc, ssize_t strideC,
                                    size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_dgemm3D(cb_order order, cb_transpose transA, cb_transpose transB,
                                    size_t M, size_t N, size_t K, double alpha, gpudata *A,
                                    size_t offA, size_t lda, ssize_t strideA, gpudata *B,
                                    size_t offB, size_t ldb, ssize_t strideB, double beta,
                                    gpudata *C, size_t offC, size_t ldc, ssize_t strideC,
                                    size_t batchCount, int flags);

/**
 * gemm on lists of buffers and offsets. In all three Batch families the result is as if the entries
 * ran one after another, so several may add to one output.
 */
GPUARRAY_PUBLIC int gpublas_hgemmBatch(cb_order order, cb_transpose transA, cb_transpose transB,
                                       size_t M, size_t N, size_t K, float alpha, gpudata **A,
                                       size_t *offA, size_t lda, gpudata **B, size_t *offB,
                                       size_t ldb, float beta, gpudata **C, size_t *offC,
                                       size_t ldc, size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_sgemmBatch(cb_order order, cb_transpose transA, cb_transpose transB,
                                       size_t M, size_t N, size_t K, float alpha, gpudata **A,
                                       size_t *offA, size_t lda, gpudata **B, size_t *offB,
                                       size_t ldb, float beta, gpudata **C, size_t *offC,
                                       size_t ldc, size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_dgemmBatch(cb_order order, cb_transpose transA, cb_transpose transB,
                                       size_t M, size_t N, size_t K, double alpha, gpudata **A,
                                       size_t *offA, size_t lda, gpudata **B, size_t *offB,
                                       size_t ldb, double beta, gpudata **C, size_t *offC,
                                       size_t ldc, size_t batchCount, int flags);

/**
 * gemv on lists. Here M and N are the lengths of the vectors, whatever transA is: those of y and x
 * in cb_column, and those of x and y in cb_row.
 */
GPUARRAY_PUBLIC int gpublas_hgemvBatch(cb_order order, cb_transpose transA, size_t M, size_t N,
                                       float alpha, gpudata **A, size_t *offA, size_t lda,
                                       gpudata **x, size_t *offX, size_t incX, float beta,
                                       gpudata **y, size_t *offY, size_t incY, size_t batchCount,
                                       int flags);
GPUARRAY_PUBLIC int gpublas_sgemvBatch(cb_order order, cb_transpose transA, size_t M, size_t N,
                                       float alpha, gpudata **A, size_t *offA, size_t lda,
                                       gpudata **x, size_t *offX, size_t incX, float beta,
                                       gpudata **y, size_t *offY, size_t incY, size_t batchCount,
                                       int flags);
GPUARRAY_PUBLIC int gpublas_dgemvBatch(cb_order order, cb_transpose transA, size_t M, size_t N,
                                       double alpha, gpudata **A, size_t *offA, size_t lda,
                                       gpudata **x, size_t *offX, size_t incX, double beta,
                                       gpudata **y, size_t *offY, size_t incY, size_t batchCount,
                                       int flags);

/** ger on lists. */
GPUARRAY_PUBLIC int gpublas_hgerBatch(cb_order order, size_t M, size_t N, float alpha, gpudata **x,
                                      size_t *offX, size_t incX, gpudata **y, size_t *offY,
                                      size_t incY, gpudata **A, size_t *offA, size_t lda,
                                      size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_sgerBatch(cb_order order, size_t M, size_t N, float alpha, gpudata **x,
                                      size_t *offX, size_t incX, gpudata **y, size_t *offY,
                                      size_t incY, gpudata **A, size_t *offA, size_t lda,
                                      size_t batchCount, int flags);
GPUARRAY_PUBLIC int gpublas_dgerBatch(cb_order order, size_t M, size_t N, double alpha, gpudata **x,
                                      size_t *offX, size_t incX, gpudata **y, size_t *offY,
                                      size_t incY, gpudata **A, size_t *offA, size_t lda,
                                      size_t batchCount, int flags);

GPUARRAY_END_C

#endif
