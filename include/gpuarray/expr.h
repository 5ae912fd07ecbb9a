/**
 * @file Whole array programs, fused into few kernels.
 *
 * An expression is a list of steps on values, which have a type and a rank but no shape. A run
 * gives what the same steps would give one at a time, to rounding: views share memory, and a store
 * is seen by the steps after it. A step that fails leaves the expression as it was.
 */
#ifndef GPUARRAY_EXPR_H
#define GPUARRAY_EXPR_H

#include <gpuarray/operations.h>
#include <gpuarray/reduction.h>

GPUARRAY_BEGIN_C

/** The steps, with the kernels that were built for them. */
typedef struct gpuexpr gpuexpr;

/** An array or a number in one expression. */
typedef unsigned int gpuvalue;

/** Makes an expression with no steps. */
GPUARRAY_PUBLIC int gpuexpr_new(gpuexpr **expr, gpucontext *ctx);

/** Releases it, or NULL. Its work may still be running. */
GPUARRAY_PUBLIC void gpuexpr_free(gpuexpr *expr);

/** Adds an input that is an array of `nd` dimensions. Inputs are counted in the order of adding. */
GPUARRAY_PUBLIC int gpuexpr_array(gpuexpr *expr, gpuvalue *result, int typecode, unsigned int nd);

/** Adds an input that is a number with the `typecode` and `weak` of `like`, whatever its value. */
GPUARRAY_PUBLIC int gpuexpr_number(gpuexpr *expr, gpuvalue *result, const gpuoperand *like);

/** A number that is the same in every run. */
GPUARRAY_PUBLIC int gpuexpr_constant(gpuexpr *expr, gpuvalue *result, const gpuoperand *number);

/** An operation of operations.h, by its name, with NumPy's promotion and broadcasting. */
GPUARRAY_PUBLIC int gpuexpr_apply(gpuexpr *expr, gpuvalue *result, const char *name,
                                  unsigned int count, const gpuvalue *operands);

/** The same, stored in `target` under the rule "same_kind", as NumPy does with `out`. */
GPUARRAY_PUBLIC int gpuexpr_apply_into(gpuexpr *expr, gpuvalue target, const char *name,
                                       unsigned int count, const gpuvalue *operands);

/** A copy of `a` in this type. With GA_ANY_ORDER, its axes keep their order in memory. */
GPUARRAY_PUBLIC int gpuexpr_cast(gpuexpr *expr, gpuvalue *result, gpuvalue a, int typecode,
                                 ga_order order);

/** An array with the shape of `a`, whose elements are not set. */
GPUARRAY_PUBLIC int gpuexpr_empty_like(gpuexpr *expr, gpuvalue *result, gpuvalue a, int typecode);

/** A gpureduce_op, as in GpuArray_apply_reduction(). */
GPUARRAY_PUBLIC int gpuexpr_reduce(gpuexpr *expr, gpuvalue *result, gpuvalue a, int op,
                                   unsigned int axis_count, const unsigned int *axes, int keepdims,
                                   int typecode);

/** A view by Python's rules of indexing. */
GPUARRAY_PUBLIC int gpuexpr_index(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int count,
                                  const gpuindex *items);

/** A view whose axis k is the axis `axes[k]` of `a`. NULL reverses them. */
GPUARRAY_PUBLIC int gpuexpr_transpose(gpuexpr *expr, gpuvalue *result, gpuvalue a,
                                      const unsigned int *axes);

/** `a` in another shape, in C order: a view where strides allow, else a copy. One size may be -1.
 */
GPUARRAY_PUBLIC int gpuexpr_reshape(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int nd,
                                    const ssize_t *dims);

/** A read-only view that repeats `a` to fill this shape. */
GPUARRAY_PUBLIC int gpuexpr_broadcast(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int nd,
                                      const size_t *dims);

/** Broadcasts and casts `source` into `target`: an input, a computed array, or a view of either. */
GPUARRAY_PUBLIC int gpuexpr_store(gpuexpr *expr, gpuvalue target, gpuvalue source);

/** Adds `a` to the outputs. */
GPUARRAY_PUBLIC int gpuexpr_output(gpuexpr *expr, gpuvalue a);

/** The type and the rank of `a`. */
GPUARRAY_PUBLIC int gpuexpr_type(gpuexpr *expr, gpuvalue a, int *typecode, unsigned int *nd);

/** The shape that `a` has with these inputs. Fails if a step up to it cannot take their shapes. */
GPUARRAY_PUBLIC int gpuexpr_shape(gpuexpr *expr, gpuvalue a, unsigned int input_count,
                                  const gpuoperand *inputs, size_t *dims);

/** Takes a line that says what a launch does, and its kernel's source, or NULL for a plain copy. */
typedef void (*gpuexpr_listener)(void *user, const char *summary, const char *source);

/**
 * Builds the kernels that a run with these inputs needs, and runs nothing. Blocks. Unless
 * `listener` is NULL, it is called for each launch of that run, in order.
 */
GPUARRAY_PUBLIC int gpuexpr_compile(gpuexpr *expr, unsigned int input_count,
                                    const gpuoperand *inputs, gpuexpr_listener listener,
                                    void *user);

/**
 * Queues the steps, and makes the outputs, which the caller clears. One that is a view of an input
 * shares its buffer. It blocks for any kernel that is not yet built; a new size seldom needs one.
 */
GPUARRAY_PUBLIC int gpuexpr_run(gpuexpr *expr, unsigned int input_count, const gpuoperand *inputs,
                                unsigned int output_count, GpuArray *outputs);

GPUARRAY_END_C

#endif
