/** @file NumPy's operations by their names. Python's tests compare their values with NumPy's. */
#include "array_fixtures.h"

#define OPERANDS(...) COUNT(((gpuoperand[]){__VA_ARGS__})), ((gpuoperand[]){__VA_ARGS__})
#define ITEMS(...) COUNT(((gpuindex[]){__VA_ARGS__})), ((gpuindex[]){__VA_ARGS__})
#define WHOLE(value)                                                                               \
  { .typecode = GA_LONG, .weak = 1, .integer = (value) }
#define REAL(value)                                                                                \
  { .typecode = GA_DOUBLE, .weak = 1, .real = (value) }

static GpuArray *counting(int typecode, unsigned int nd, const size_t *dims) {
  GpuArray *a = array_of(typecode, nd, dims, NULL);
  OK(GpuArray_iota(a));
  return a;
}

HOST_TEST(a_weak_number_takes_the_size_of_the_other_operands) {
  int type = 0;
  OK(gpuarray_result_type(&type, "add", OPERANDS({.typecode = GA_BYTE}, WHOLE(1))));
  assert_int_equal(type, GA_BYTE);
  OK(gpuarray_result_type(&type, NULL, OPERANDS({.typecode = GA_HALF}, REAL(1))));
  assert_int_equal(type, GA_HALF);
  OK(gpuarray_result_type(&type, NULL, OPERANDS({.typecode = GA_HALF}, {.typecode = GA_DOUBLE})));
  assert_int_equal(type, GA_DOUBLE);
  FAILS(gpuarray_result_type(&type, "invert", OPERANDS({.typecode = GA_FLOAT})), GA_TYPE_ERROR,
        "invert", "float32");
}

TEST(an_operation_broadcasts_and_makes_or_fills_its_output) {
  GpuArray *a = counting(GA_INT, SHAPE(2, 3));
  GpuArray *sum = no_array();
  OK(GpuArray_apply(sum, "add", OPERANDS({.array = a}, {.array = counting(GA_INT, SHAPE(3))})));
  HOLDS(sum, 0, 2, 4, 3, 5, 7);
  OK(GpuArray_apply(sum, "add", OPERANDS({.array = sum}, WHOLE(1))));
  HOLDS(sum, 1, 3, 5, 4, 6, 8);
}

TEST(a_refused_operation_names_its_cause_and_changes_nothing) {
  GpuArray *a = counting(GA_INT, SHAPE(3));
  const gpuoperand x = {.array = a};
  FAILS(GpuArray_apply(a, "plus", OPERANDS(x, x)), GA_VALUE_ERROR, "plus");
  FAILS(GpuArray_apply(a, "add", OPERANDS(x)), GA_TYPE_ERROR, "2 operands");
  FAILS(GpuArray_apply(a, "add", OPERANDS(x, REAL(0.5))), GA_TYPE_ERROR, "float64", "int32");
  FAILS(GpuArray_apply(a, "add", OPERANDS(x, WHOLE(INT64_MAX))), GA_OVERFLOW_ERROR, "int32");
  FAILS(GpuArray_apply(a, "power", OPERANDS(x, WHOLE(-1))), GA_VALUE_ERROR, "negative");
  FAILS(GpuArray_apply(a, "add", OPERANDS(x, {.array = counting(GA_INT, SHAPE(2, 3))})),
        GA_VALUE_ERROR, "(3,)", "(2, 3)");
  FAILS(GpuArray_apply(no_array(), "add", OPERANDS(WHOLE(1), WHOLE(2))), GA_VALUE_ERROR,
        "an array");
  HOLDS(a, 0, 1, 2);
}

TEST(totals_of_integers_have_64_bits) {
  GpuArray *a = counting(GA_INT, SHAPE(2, 3));
  GpuArray *sums = no_array();
  GpuArray *running = no_array();
  OK(GpuArray_apply_reduction(sums, a, GA_REDUCE_SUM, 1, AXES(1), GA_DEFAULT_TYPE, 1));
  assert_true(sums->typecode == GA_LONG && sums->nd == 2);
  HOLDS(sums, 3, 12);
  OK(GpuArray_accumulate(running, transposed(a), GA_REDUCE_SUM, NULL, GA_DEFAULT_TYPE));
  assert_true(running->typecode == GA_LONG && running->nd == 1);
  HOLDS(running, 0, 3, 4, 8, 10, 15);
}

TEST(an_index_follows_pythons_rules) {
  GpuArray *a = counting(GA_INT, SHAPE(2, 3));
  GpuArray *view = no_array();
  const gpuindex backwards = {GA_INDEX_SLICE, INT64_MAX, INT64_MIN, -2};
  OK(GpuArray_slice(view, a,
                    ITEMS({.kind = GA_INDEX_POSITION, .start = -1}, {.kind = GA_INDEX_NEW_AXIS},
                          {.kind = GA_INDEX_ELLIPSIS}, backwards)));
  assert_int_equal(view->nd, 2);
  HOLDS(view, 5, 3);
  FAILS(GpuArray_slice(no_array(), a, ITEMS({.kind = GA_INDEX_POSITION, .start = 2})),
        GA_INDEX_ERROR, "index 2", "size 2");
  FAILS(GpuArray_slice(no_array(), a, ITEMS(backwards, backwards, backwards)), GA_INDEX_ERROR,
        "2 dimensions");
}
