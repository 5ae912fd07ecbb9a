/**
 * @file Strided arrays in device memory.
 *
 * Work is queued on the context's stream, and only what says so blocks. Operands may overlap: the
 * result is as if every input were read before any output is written. A function that makes an
 * array ignores what the struct held, and leaves it zeroed on failure. A shape, axis or type that
 * does not suit, an array that reaches outside its buffer, and an output that is not GA_WRITEABLE
 * are each a GA_VALUE_ERROR, unless 0.7.6 had another code. An array has at most 64 dimensions.
 */
#ifndef GPUARRAY_ARRAY_H
#define GPUARRAY_ARRAY_H

#include <gpuarray/buffer.h>
#include <gpuarray/util.h>

GPUARRAY_BEGIN_C

/** The caller owns the struct and may edit its layout. GpuArray_clear() releases what it holds. */
typedef struct _GpuArray {
  gpudata *data;
  size_t *dimensions;
  ssize_t *strides; /**< In bytes. They may be negative or zero. */
  size_t offset;    /**< Of the element at index 0, in bytes. */
  unsigned int nd;
  int flags;
  int typecode;
} GpuArray;

#define GA_C_CONTIGUOUS 0x0001 /**< No gaps, and the last axis runs fastest. */
#define GA_F_CONTIGUOUS 0x0002 /**< No gaps, and the first axis runs fastest. */
#define GA_ALIGNED 0x0100      /**< Every element is aligned for its type. */
#define GA_WRITEABLE 0x0400
#define GA_BEHAVED (GA_ALIGNED | GA_WRITEABLE)
#define GA_CARRAY (GA_C_CONTIGUOUS | GA_BEHAVED)
#define GA_FARRAY (GA_F_CONTIGUOUS | GA_BEHAVED)

typedef enum _ga_order {
  GA_ANY_ORDER = -1, /**< Fortran's if there is a source that has that order alone, else C's. */
  GA_C_ORDER = 0,
  GA_F_ORDER = 1
} ga_order;

/** Whether the array has all of `flags`. */
static inline int GpuArray_CHKFLAGS(const GpuArray *a, int flags) { return !(flags & ~a->flags); }

#define GpuArray_ISWRITEABLE(a) GpuArray_CHKFLAGS(a, GA_WRITEABLE)
#define GpuArray_ISALIGNED(a) GpuArray_CHKFLAGS(a, GA_ALIGNED)
#define GpuArray_ISFORTRAN(a) GpuArray_CHKFLAGS(a, GA_F_CONTIGUOUS)
#define GpuArray_IS_C_CONTIGUOUS(a) ((a)->flags & GA_C_CONTIGUOUS)
#define GpuArray_IS_F_CONTIGUOUS(a) ((a)->flags & GA_F_CONTIGUOUS)
#define GpuArray_ISONESEGMENT(a) (GpuArray_IS_C_CONTIGUOUS(a) | GpuArray_IS_F_CONTIGUOUS(a))
#define GpuArray_ITEMSIZE(a) gpuarray_get_elsize((a)->typecode)

/** Allocates an array, and leaves its elements unset. Past 2^63 bytes, GA_XLARGE_ERROR. */
GPUARRAY_PUBLIC int GpuArray_empty(GpuArray *a, gpucontext *ctx, int typecode, unsigned int nd,
                                   const size_t *dims, ga_order ord);

/** Allocates an array of zeros. */
GPUARRAY_PUBLIC int GpuArray_zeros(GpuArray *a, gpucontext *ctx, int typecode, unsigned int nd,
                                   const size_t *dims, ga_order ord);

/** Makes an array over a buffer, to which it adds a reference. */
GPUARRAY_PUBLIC int GpuArray_fromdata(GpuArray *a, gpudata *data, size_t offset, int typecode,
                                      unsigned int nd, const size_t *dims, const ssize_t *strides,
                                      int writeable);

/** Releases the array and zeroes the struct, which may be zeroed already. Views stay valid. */
GPUARRAY_PUBLIC void GpuArray_clear(GpuArray *a);

/** Sets the flags for contiguity and alignment, after the caller has edited the layout. */
GPUARRAY_PUBLIC void GpuArray_fix_flags(GpuArray *a);

/** The array's context, borrowed. NULL for a zeroed struct. */
GPUARRAY_PUBLIC gpucontext *GpuArray_context(const GpuArray *a);

/** Returns 1 if the arrays' buffers have memory in common, else 0. */
GPUARRAY_PUBLIC int GpuArray_share(const GpuArray *a, const GpuArray *b);

/** Waits for all work that uses the array's buffer. */
GPUARRAY_PUBLIC int GpuArray_sync(GpuArray *a);

/** The same as gpucontext_error(). `a` may be NULL. */
GPUARRAY_PUBLIC const char *GpuArray_error(const GpuArray *a, int err);

/** Makes another array of the same elements. */
GPUARRAY_PUBLIC int GpuArray_view(GpuArray *v, const GpuArray *a);

/**
 * Makes a view of a slice on each axis, given as Python's slice.indices() gives it: nothing counts
 * from the end, and a stop of -1 lies before the first element. A step of 0 takes the element at
 * its start, and drops the axis.
 */
GPUARRAY_PUBLIC int GpuArray_index(GpuArray *r, const GpuArray *a, const ssize_t *starts,
                                   const ssize_t *stops, const ssize_t *steps);

/** Turns `a` into that view. Like the other in-place functions, it changes nothing on failure. */
GPUARRAY_PUBLIC int GpuArray_index_inplace(GpuArray *a, const ssize_t *starts, const ssize_t *stops,
                                           const ssize_t *steps);

/**
 * Gives the elements, read in the order `ord`, a new shape. The result is a view where strides can
 * do that. Otherwise it is a copy or, with `nocopy`, a GA_COPY_ERROR.
 */
GPUARRAY_PUBLIC int GpuArray_reshape(GpuArray *res, const GpuArray *a, unsigned int nd,
                                     const size_t *newdims, ga_order ord, int nocopy);

/** Reshapes `a` itself, never by a copy. */
GPUARRAY_PUBLIC int GpuArray_reshape_inplace(GpuArray *a, unsigned int nd, const size_t *newdims,
                                             ga_order ord);

/** Makes a view whose axis i is axis new_axes[i] of `a`. NULL reverses the axes. */
GPUARRAY_PUBLIC int GpuArray_transpose(GpuArray *res, const GpuArray *a,
                                       const unsigned int *new_axes);

/** Transposes `a` itself. */
GPUARRAY_PUBLIC int GpuArray_transpose_inplace(GpuArray *a, const unsigned int *new_axes);

/** Cuts `axis` before each of the `n` indices in `p`, into n + 1 views. */
GPUARRAY_PUBLIC int GpuArray_split(GpuArray **rs, const GpuArray *a, size_t n, size_t *p,
                                   unsigned int axis);

/**
 * Copies up to the array's size in bytes from the host, and is done with `src` when it returns. An
 * array that is not contiguous is a GA_UNSUPPORTED_ERROR, here and in the next three.
 */
GPUARRAY_PUBLIC int GpuArray_write(GpuArray *dst, const void *src, size_t src_sz);

/** Copies up to the array's size in bytes to the host. Blocks. */
GPUARRAY_PUBLIC int GpuArray_read(void *dst, size_t dst_sz, const GpuArray *src);

/** Sets every byte of the array to the low byte of `data`. */
GPUARRAY_PUBLIC int GpuArray_memset(GpuArray *a, int data);

/**
 * Copies between contiguous arrays of one type and size, in any two contexts. Blocks if these
 * differ. Arrays of two shapes need one order, C's or Fortran's, which the elements keep.
 */
GPUARRAY_PUBLIC int GpuArray_transfer(GpuArray *res, const GpuArray *a);

/** Copies between arrays of one shape, and casts as NumPy's astype() does. */
GPUARRAY_PUBLIC int GpuArray_move(GpuArray *dst, const GpuArray *src);

/** GpuArray_move(), with `v` broadcast to the shape of `a` by NumPy's rules. */
GPUARRAY_PUBLIC int GpuArray_setarray(GpuArray *a, const GpuArray *v);

/** Makes a contiguous copy. */
GPUARRAY_PUBLIC int GpuArray_copy(GpuArray *res, const GpuArray *a, ga_order order);

/** Makes an array of type `restype` that holds `n` arrays, one after another along `axis`. */
GPUARRAY_PUBLIC int GpuArray_concatenate(GpuArray *r, const GpuArray **as, size_t n,
                                         unsigned int axis, int restype);

/**
 * Sets a[k] = v[i[k]], for a vector `i` of integers; a negative one counts from the end. An index
 * that is out of range leaves its row of `a` as it was. With `check_error` the call blocks, and
 * such an index is a GA_VALUE_ERROR; a shape or type that does not suit is a GA_INVALID_ERROR.
 */
GPUARRAY_PUBLIC int GpuArray_take1(GpuArray *a, const GpuArray *v, const GpuArray *i,
                                   int check_error);

/**
 * GA_REDUCE_MAX and GA_REDUCE_ARGMAX in one pass over `src`, as GpuArray_reduce_axes() defines
 * them. `dstMax` has the type of `src`.
 */
GPUARRAY_PUBLIC int GpuArray_maxandargmax(GpuArray *dstMax, GpuArray *dstArgmax,
                                          const GpuArray *src, unsigned reduxLen,
                                          const unsigned *reduxList);

/** Prints the array's layout, type and flags. */
GPUARRAY_PUBLIC void GpuArray_fprintf(FILE *fd, const GpuArray *a);

/** Prints the elements in C order, one on each line. Blocks. */
GPUARRAY_PUBLIC int GpuArray_fdump(FILE *fd, const GpuArray *a);

GPUARRAY_END_C

#endif
