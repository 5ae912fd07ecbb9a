/** @file A view takes a GpuArray wherever a pointer takes a buffer. */
#include "array_fixtures.h"

static GpuKernel *copy_kernel(void) {
  return kernel_of(
      build(SOURCE(STRING("#include \"cluda.h\"\n#include <gpuarray/view.cuh>\n"
                          "KERNEL void copy(GA_VIEW(const int, 2, from), GA_VIEW(int, 2, to)) {\n"
                          "  for (int i = 0; i < GA_SHAPE(to, 0); ++i)\n"
                          "    for (int j = 0; j < GA_SHAPE(to, 1); ++j)\n"
                          "      GA_AT2(to, i, j) = GA_AT2(from, i, j);\n"
                          "}\n"))),
      "copy");
}

static GpuArray *six_numbers(void) {
  return array_of(GA_INT, SHAPE(2, 3), (int32_t[]){1, 2, 3, 4, 5, 6});
}

TEST(a_view_is_described_also_to_a_caller_with_the_first_gpuparam) {
  GpuKernel *k = copy_kernel();
  gpuparam param = {.struct_size = sizeof param};
  OK(GpuKernel_param(k, 0, &param));
  assert_int_equal(param.flags, GA_PARAM_POINTER | GA_PARAM_CONST | GA_PARAM_VIEW);
  assert_int_equal(param.rank, 2);
  assert_int_equal(param.size, sizeof(GpuArray *));
  param = (gpuparam){.struct_size = offsetof(gpuparam, rank), .rank = 99};
  OK(GpuKernel_param(k, 1, &param));
  assert_string_equal(param.name, "to");
  assert_int_equal(param.rank, 99);
}

TEST(a_view_is_passed_in_a_list_packed_or_set) {
  GpuKernel *k = copy_kernel();
  GpuArray *from = six_numbers(), *to = array_of(GA_INT, SHAPE(3, 2), NULL);
  OK(call_once(k, ARGS(transposed(from), to)));
  HOLDS(to, 1, 4, 2, 5, 3, 6);
  const GpuArray *packed[] = {strided(from, 5, SHAPE(3, 2), STEPS(-2, -1)), to};
  OK(GpuKernel_launch(
      k, LAUNCH(.grid = {1}, .block = {1}, .packed = packed, .packed_size = sizeof packed), NULL));
  HOLDS(to, 6, 5, 4, 3, 2, 1);
  GpuArray *repeated = strided(from, 1, SHAPE(3, 2), STEPS(0, 3));
  OK(GpuKernel_setarg_array(k, 0, repeated));
  OK(GpuKernel_setarg(k, 1, to));
  GpuArray_clear(repeated);
  GpuArray_clear(from);
  OK(call_once(k, NULL));
  HOLDS(to, 2, 5, 2, 5, 2, 5);
}

TEST(a_view_refuses_what_does_not_suit_and_keeps_what_it_had) {
  GpuKernel *k = copy_kernel();
  GpuArray *to = array_of(GA_INT, SHAPE(2, 3), NULL);
  OK(GpuKernel_setarg(k, 0, six_numbers()));
  OK(GpuKernel_setarg(k, 1, to));
  FAILS(GpuKernel_setarg(k, 1, to->data), GA_VALUE_ERROR,
        "copy: argument 1 (to) is ga::view<int, 2>, which takes an array (a GpuArray *), got a "
        "buffer");
  FAILS(GpuKernel_setarg(k, 1, GA_NULL_BUFFER), GA_VALUE_ERROR, "got a null pointer");
  FAILS(GpuKernel_setarg(k, 1, no_array()), GA_VALUE_ERROR, "or one that was cleared");
  FAILS(GpuKernel_setarg(k, 1, array_of(GA_INT, SHAPE(6), NULL)), GA_VALUE_ERROR, "with 1 axis");
  FAILS(GpuKernel_setarg(k, 1, array_of(GA_FLOAT, SHAPE(2, 3), NULL)), GA_VALUE_ERROR,
        "got an array of ga_float");
  GpuArray edited = *to;
  edited.flags = 0;
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_VALUE_ERROR, "got a read-only array");
  edited = *to;
  edited.offset = 4;
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_VALUE_ERROR, "outside its buffer of 24 bytes");
  edited.strides = STEPS(-12, 4);
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_VALUE_ERROR, "outside its buffer");
  edited.strides = STEPS(4, INT64_MIN);
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_VALUE_ERROR, "outside its buffer");
  edited.strides = STEPS(6, 4);
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_UNALIGNED_ERROR, "a multiple of 4 bytes");
  edited.strides = NULL;
  FAILS(GpuKernel_setarg(k, 1, &edited), GA_VALUE_ERROR, "strides are NULL");
  OK(call_once(k, NULL));
  HOLDS(to, 1, 2, 3, 4, 5, 6);
}
