/** @file Arrays: making them, their views, and what runs no kernel. */
#include "array_fixtures.h"

static const int counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

static GpuArray *three_by_four(void) { return array_of(GA_INT, SHAPE(3, 4), counting); }

TEST(new_array_has_the_strides_and_flags_of_its_order) {
  GpuArray *a = no_array();
  OK(GpuArray_empty(a, context, GA_SHORT, SHAPE(2, 3, 5), GA_F_ORDER));
  assert_memory_equal(a->strides, STEPS(2, 4, 12), 3 * sizeof(ssize_t));
  assert_int_equal(a->flags, GA_FARRAY);
  assert_ptr_equal(GpuArray_context(a), context);
  assert_memory_equal(three_by_four()->strides, STEPS(16, 4), 2 * sizeof(ssize_t));
  assert_int_equal(three_by_four()->flags, GA_CARRAY);
  assert_int_equal(array_of(GA_INT, SHAPE(1, 7), NULL)->flags, GA_CARRAY | GA_FARRAY);
  assert_int_equal(array_of(GA_INT, SHAPE(3, 0, 2), NULL)->flags, GA_CARRAY | GA_FARRAY);
  assert_int_equal(array_of(GA_SIZE, 0, NULL, NULL)->typecode, GA_SIZE);
}

TEST(impossible_array_is_refused_and_left_zeroed) {
  GpuArray a;
  memset(&a, 0xff, sizeof a);
  FAILS(GpuArray_empty(&a, context, GA_INT, SHAPE(GIB, GIB, GIB), GA_C_ORDER), GA_XLARGE_ERROR);
  assert_null(a.data);
  FAILS(GpuArray_empty(&a, context, GA_BUFFER, SHAPE(1), GA_C_ORDER), GA_VALUE_ERROR, "-1");
  FAILS(GpuArray_empty(&a, context, GA_INT, SHAPE(1), (ga_order)7), GA_VALUE_ERROR, "order");
  FAILS(GpuArray_empty(&a, context, GA_INT, 65, SIZES(1), GA_C_ORDER), GA_VALUE_ERROR, "64");
  FAILS(GpuArray_empty(&a, context, GA_INT, 1, NULL, GA_C_ORDER), GA_VALUE_ERROR, "NULL");
  FAILS(GpuArray_empty(&a, NULL, GA_INT, SHAPE(1), GA_C_ORDER), GA_VALUE_ERROR, "NULL");
  FAILS(GpuArray_sync(&a), GA_VALUE_ERROR, "cleared");
  GpuArray_clear(&a);
}

TEST(array_must_stay_inside_its_buffer) {
  GpuArray *a = three_by_four();
  GpuArray *view = no_array();
  FAILS(GpuArray_fromdata(view, a->data, 4, GA_INT, SHAPE(12), STEPS(4), 1), GA_VALUE_ERROR, "48");
  FAILS(GpuArray_fromdata(view, a->data, 0, GA_INT, SHAPE(2), STEPS(-4), 1), GA_VALUE_ERROR);
  FAILS(GpuArray_fromdata(view, a->data, 0, GA_INT, SHAPE(5), STEPS(1L << 62), 1), GA_VALUE_ERROR);
  a->offset = 4;
  FAILS(GpuArray_memset(a, 0), GA_VALUE_ERROR, "48");
}

TEST(caller_may_edit_the_layout) {
  GpuArray *a = three_by_four();
  a->dimensions[0] = 2;
  a->offset = 16;
  int read[8];
  OK(GpuArray_read(read, sizeof read, a));
  assert_memory_equal(read, counting + 4, sizeof read);
  a->offset = 1;
  a->strides[0] = 0;
  GpuArray_fix_flags(a);
  assert_int_equal(a->flags, GA_WRITEABLE);
}

TEST(view_outlives_its_base) {
  GpuArray *a = three_by_four();
  GpuArray *view = no_array();
  OK(GpuArray_view(view, a));
  assert_true(GpuArray_share(view, a));
  assert_false(GpuArray_share(view, three_by_four()));
  GpuArray_clear(a);
  assert_memory_equal(elements(view), counting, sizeof counting);
}

TEST(index_takes_slices_and_drops_axes) {
  GpuArray *a = three_by_four();
  GpuArray *view = no_array();
  OK(GpuArray_index(view, a, STEPS(2, 1), STEPS(-1, 4), STEPS(-1, 2)));
  HOLDS(view, 9, 11, 5, 7, 1, 3);
  OK(GpuArray_index_inplace(view, STEPS(1, 0), STEPS(0, 2), STEPS(0, 1)));
  assert_int_equal(view->nd, 1);
  HOLDS(view, 5, 7);
  FAILS(GpuArray_index_inplace(view, STEPS(2), STEPS(2), STEPS(0)), GA_VALUE_ERROR, "2");
  FAILS(GpuArray_index_inplace(view, STEPS(0), STEPS(3), STEPS(1)), GA_VALUE_ERROR, "0:3:1");
  FAILS(GpuArray_index_inplace(view, STEPS(2), STEPS(0), STEPS(-1)), GA_VALUE_ERROR);
  OK(GpuArray_index_inplace(view, STEPS(1), STEPS(-1), STEPS(INT64_MIN)));
  HOLDS(view, 7);
  OK(GpuArray_index_inplace(a, STEPS(3, 1), STEPS(3, 3), STEPS(1, -1)));
  assert_memory_equal(a->dimensions, SIZES(0, 0), 2 * sizeof(size_t));
}

TEST(transpose_checks_its_axes) {
  GpuArray *a = array_of(GA_INT, SHAPE(2, 3, 2), counting);
  FAILS(GpuArray_transpose_inplace(a, AXES(0, 1, 1)), GA_VALUE_ERROR, "repeated");
  FAILS(GpuArray_transpose_inplace(a, AXES(0, 1, 3)), GA_VALUE_ERROR, "axis 3");
  OK(GpuArray_transpose_inplace(a, AXES(1, 2, 0)));
  HOLDS(a, 0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11);
}

TEST(reshape_is_a_view_where_strides_allow) {
  GpuArray *a = transposed(three_by_four());
  GpuArray *view = no_array();
  OK(GpuArray_reshape(view, a, SHAPE(2, 1, 2, 3), GA_C_ORDER, 1));
  HOLDS(view, 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11);
  FAILS(GpuArray_reshape_inplace(a, SHAPE(12), GA_C_ORDER), GA_COPY_ERROR, "(4, 3)");
  FAILS(GpuArray_reshape_inplace(a, SHAPE(5, 2), GA_C_ORDER), GA_INVALID_ERROR, "(5, 2)");
  OK(GpuArray_reshape_inplace(a, SHAPE(12), GA_ANY_ORDER));
  assert_memory_equal(elements(a), counting, sizeof counting);
}

TEST(split_gives_views_or_nothing) {
  GpuArray *a = three_by_four();
  GpuArray *parts[] = {no_array(), no_array(), no_array()};
  FAILS(GpuArray_split(parts, a, 2, SIZES(1, 5), 1), GA_VALUE_ERROR, "5");
  assert_null(parts[0]->data);
  FAILS(GpuArray_split(parts, a, 2, SIZES(1, 2), 2), GA_VALUE_ERROR, "axis 2");
  OK(GpuArray_split(parts, a, 2, SIZES(1, 4), 1));
  HOLDS(parts[0], 0, 4, 8);
  HOLDS(parts[1], 1, 2, 3, 5, 6, 7, 9, 10, 11);
  assert_int_equal(parts[2]->dimensions[1], 0);
}

TEST(memset_and_write_stay_inside_a_view) {
  GpuArray *a = array_of(GA_UBYTE, SHAPE(8), NULL);
  GpuArray *middle = strided(a, 2, SHAPE(4), STEPS(1));
  OK(GpuArray_memset(middle, 0xab));
  OK(GpuArray_write(middle, "\1", 1));
  FAILS(GpuArray_write(middle, "12345", 5), GA_VALUE_ERROR, "5", "4");
  FAILS(GpuArray_read(host_memory(5), 5, middle), GA_VALUE_ERROR, "5", "4");
  FAILS(GpuArray_memset(strided(a, 0, SHAPE(4), STEPS(2)), 1), GA_UNSUPPORTED_ERROR, "contiguous");
  middle->flags &= ~GA_WRITEABLE;
  FAILS(GpuArray_memset(middle, 1), GA_VALUE_ERROR, "read-only");
  FAILS(GpuArray_write(middle, "1", 1), GA_VALUE_ERROR, "read-only");
  HOLDS(a, 0, 0, 1, 0xab, 0xab, 0xab, 0, 0);
}

TEST(array_is_described_and_dumped) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  GpuArray_fprintf(file, three_by_four());
  OK(GpuArray_fdump(file, array_of(GA_LONG, SHAPE(2), (int64_t[]){-7, 1L << 40})));
  OK(GpuArray_fdump(file, array_of(GA_CFLOAT, 0, NULL, (float[]){0.1F, -2})));
  fclose(file);
  CONTAINS(defer(free, text), "ga_int", "(3, 4)", "16 4", "GA_C_CONTIGUOUS",
           "\n-7\n1099511627776\n0.1-2j\n");
}

HOST_TEST(collapse_joins_the_axes_that_all_arrays_run_through) {
  unsigned int nd = 4;
  size_t dims[] = {2, 3, 1, 4};
  ssize_t dense[] = {48, 16, 99, 4};
  ssize_t padded[] = {200, 32, 0, 8};
  gpuarray_elemwise_collapse(3, &nd, dims, (ssize_t *[]){dense, NULL, padded});
  assert_int_equal(nd, 2);
  assert_memory_equal(dims, SIZES(2, 12), 2 * sizeof(size_t));
  assert_memory_equal(dense, STEPS(48, 4), 2 * sizeof(ssize_t));
  assert_memory_equal(padded, STEPS(200, 8), 2 * sizeof(ssize_t));
}

HOST_TEST(arguments_give_the_flags_of_their_types) {
  gpuelemwise_arg args[] = {{"a", GA_DOUBLE, GE_READ}, {"b", GA_BYTE, GE_WRITE}};
  assert_int_equal(gpuarray_type_flagsa(2, args), GA_USE_DOUBLE | GA_USE_SMALL);
}
