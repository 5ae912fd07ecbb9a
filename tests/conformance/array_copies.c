/** @file Arrays: copies, casts, concatenation and take. */
#include "array_fixtures.h"

TEST(copy_has_the_order_asked_for) {
  GpuArray *a = transposed(random_array(GA_INT, SHAPE(70, 45), 1));
  const ga_order orders[] = {GA_C_ORDER, GA_F_ORDER, GA_ANY_ORDER};
  for (size_t i = 0; i < COUNT(orders); i++) {
    GpuArray *copy = no_array();
    OK(GpuArray_copy(copy, a, orders[i]));
    assert_int_equal(copy->flags, orders[i] == GA_C_ORDER ? GA_CARRAY : GA_FARRAY);
    check_numbers(copy, numbers(a), "the copy");
  }
  GpuArray *flat = no_array();
  OK(GpuArray_reshape(flat, a, SHAPE(3150), GA_C_ORDER, 0));
  check_numbers(flat, numbers(a), "the reshaped copy");
}

TEST(assignment_broadcasts_and_move_does_not) {
  GpuArray *a = array_of(GA_INT, SHAPE(2, 3), NULL);
  GpuArray *row = array_of(GA_INT, SHAPE(1, 1, 3), (int[]){1, 2, 3});
  OK(GpuArray_setarray(a, row));
  HOLDS(a, 1, 2, 3, 1, 2, 3);
  FAILS(GpuArray_move(a, row), GA_VALUE_ERROR, "(2, 3)", "(1, 1, 3)");
  FAILS(GpuArray_setarray(row, a), GA_VALUE_ERROR, "(2, 3)", "(1, 1, 3)");
  a->flags &= ~GA_WRITEABLE;
  FAILS(GpuArray_setarray(a, row), GA_VALUE_ERROR, "read-only");
}

TEST(overlapping_copy_reads_before_it_writes) {
  GpuArray *a = random_array(GA_INT, SHAPE(60, 60), 2);
  const double *turned = numbers(transposed(a));
  OK(GpuArray_move(a, transposed(a)));
  check_numbers(a, turned, "the transpose");
  GpuArray *backwards = strided(a, 3599, SHAPE(60, 60), STEPS(-60, -1));
  const double *reversed = numbers(backwards);
  OK(GpuArray_move(a, backwards));
  check_numbers(a, reversed, "the reverse");
}

TEST(last_value_stays_where_a_destination_repeats) {
  GpuArray *one = array_of(GA_INT, SHAPE(1), NULL);
  GpuArray *many = random_array(GA_INT, SHAPE(5000), 3);
  OK(GpuArray_move(strided(one, 0, SHAPE(5000), STEPS(0)), many));
  HOLDS(one, numbers(many)[4999]);
}

TEST(cast_to_bool_compares_with_zero) {
  GpuArray *truth = array_of(GA_BOOL, SHAPE(5), NULL);
  OK(GpuArray_move(truth, array_of(GA_FLOAT, SHAPE(5), (float[]){0.5F, 0, -0.0F, 256, NAN})));
  HOLDS(truth, 1, 0, 0, 1, 1);
}

TEST(array_off_its_alignment_is_cast) {
  GpuArray *bytes = array_of(GA_UBYTE, SHAPE(16), NULL);
  GpuArray *odd = no_array();
  OK(GpuArray_fromdata(odd, bytes->data, 1, GA_FLOAT, SHAPE(3), STEPS(5), 1));
  assert_false(GpuArray_ISALIGNED(odd));
  OK(GpuArray_move(odd, array_of(GA_BOOL, SHAPE(3), (char[]){1, 0, 1})));
  HOLDS(odd, 1, 0, 1);
  GpuArray *truth = array_of(GA_BOOL, SHAPE(3), NULL);
  OK(GpuArray_move(truth, odd));
  HOLDS(truth, 1, 0, 1);
}

TEST(registered_type_is_copied_but_not_cast) {
  static gpuarray_type triple = {"triple", 12, 4, 0};
  const int code = gpuarray_register_type(&triple, NULL);
  GpuArray *a = transposed(array_of(code, SHAPE(5, 7), random_bytes(35 * triple.size, 4)));
  GpuArray *copy = no_array();
  OK(GpuArray_copy(copy, a, GA_C_ORDER));
  assert_memory_equal(elements(copy), elements(a), 35 * triple.size);
  FAILS(GpuArray_move(array_of(GA_INT, SHAPE(7, 5), NULL), a), GA_VALUE_ERROR, "triple");
}

TEST(transfer_crosses_contexts_and_orders) {
  GpuArray *a = random_array(GA_INT, SHAPE(3, 4), 5);
  GpuArray *other = no_array();
  OK(GpuArray_empty(other, new_context(device_id), GA_INT, SHAPE(3, 4), GA_F_ORDER));
  FAILS(GpuArray_move(other, a), GA_VALUE_ERROR, "context");
  FAILS(GpuArray_transfer(other, array_of(GA_INT, SHAPE(3), NULL)), GA_VALUE_ERROR, "(3,)");
  FAILS(GpuArray_transfer(other, array_of(GA_INT, SHAPE(4, 3), NULL)), GA_VALUE_ERROR, "reshape");
  OK(GpuArray_transfer(other, a));
  check_numbers(other, numbers(a), "the transfer");
}

TEST(concatenation_joins_along_an_axis) {
  const GpuArray *parts[] = {array_of(GA_INT, SHAPE(2, 1), (int[]){1, 4}),
                             array_of(GA_FLOAT, SHAPE(2, 0), NULL),
                             array_of(GA_INT, SHAPE(2, 2), (int[]){2, 3, 5, 6})};
  GpuArray *joined = no_array();
  FAILS(GpuArray_concatenate(joined, parts, 3, 0, GA_INT), GA_VALUE_ERROR, "(2, 1)", "(2, 0)");
  FAILS(GpuArray_concatenate(joined, parts, 3, 2, GA_INT), GA_VALUE_ERROR, "axis 2");
  FAILS(GpuArray_concatenate(joined, parts, 0, 0, GA_INT), GA_VALUE_ERROR, "no arrays");
  OK(GpuArray_concatenate(joined, parts, 3, 1, GA_INT));
  HOLDS(joined, 1, 2, 3, 4, 5, 6);
}

TEST(take_gathers_rows_and_reports_only_its_own_bad_indices) {
  GpuArray *source = array_of(GA_INT, SHAPE(3, 2), (int[]){1, 2, 3, 4, 5, 6});
  GpuArray *result = array_of(GA_INT, SHAPE(2, 2), NULL);
  GpuArray *good = array_of(GA_LONG, SHAPE(2), (int64_t[]){-1, 0});
  const int64_t outside[] = {3, -4, INT64_MIN, 1L << 32};
  for (size_t i = 0; i < COUNT(outside); i++) {
    GpuArray *bad = array_of(GA_LONG, SHAPE(2), (int64_t[]){1, outside[i]});
    OK(GpuArray_take1(result, source, bad, 0));
    OK(GpuArray_take1(result, source, good, 1));
    HOLDS(result, 5, 6, 1, 2);
    FAILS(GpuArray_take1(result, source, bad, 1), GA_VALUE_ERROR, "out of bounds", "3");
    HOLDS(result, 3, 4, 1, 2);
  }
  FAILS(GpuArray_take1(source, source, good, 1), GA_INVALID_ERROR, "(2, 2)");
  FAILS(GpuArray_take1(result, source, array_of(GA_FLOAT, SHAPE(2), NULL), 1), GA_INVALID_ERROR,
        "integers");
  OK(GpuArray_take1(result, result, good, 1));
  HOLDS(result, 1, 2, 3, 4);
}

TEST(strides_and_offsets_over_4_gib_do_not_wrap) {
  const size_t far = 4 * GIB + 8;
  skip_unless(property(GA_DEVICE_MAX_ALLOCATION) > (int64_t)(far + MIB),
              "needs a buffer of over 4 GiB");
  gpudata *buffer = buffer_in(context, far + 8, NULL, 0);
  OK(gpudata_write(buffer, 0, "\1\2", 2));
  OK(gpudata_write(buffer, 8, "\0\0", 2));
  OK(gpudata_write(buffer, far, "\3\4", 2));
  GpuArray *view = no_array();
  GpuArray *copy = no_array();
  OK(GpuArray_fromdata(view, buffer, far, GA_UBYTE, SHAPE(2, 2), STEPS(-(ssize_t)far, 1), 1));
  OK(GpuArray_copy(copy, view, GA_C_ORDER));
  HOLDS(copy, 3, 4, 1, 2);
}
