/** @file The table of types. */
#include "harness/harness.h"

HOST_TEST(types_have_their_names_and_sizes) {
  static const gpuarray_type expected[] = {
      {"ga_bool", 1, 1, GA_BOOL},   {"ga_byte", 1, 1, GA_BYTE},     {"ga_ubyte", 1, 1, GA_UBYTE},
      {"ga_short", 2, 2, GA_SHORT}, {"ga_ushort", 2, 2, GA_USHORT}, {"ga_int", 4, 4, GA_INT},
      {"ga_uint", 4, 4, GA_UINT},   {"ga_long", 8, 8, GA_LONG},     {"ga_ulong", 8, 8, GA_ULONG},
      {"ga_float", 4, 4, GA_FLOAT}, {"ga_double", 8, 8, GA_DOUBLE}, {"ga_half", 2, 2, GA_HALF},
      {"ga_size", 8, 8, GA_SIZE},   {"ga_ssize", 8, 8, GA_SSIZE}};
  for (const gpuarray_type *want = expected; want < expected + COUNT(expected); want++) {
    const gpuarray_type *got = gpuarray_get_type(want->typecode);
    assert_string_equal(got->cluda_name, want->cluda_name);
    assert_int_equal(got->typecode, want->typecode);
    assert_int_equal(got->align, want->align);
    assert_int_equal(gpuarray_get_elsize(want->typecode), want->size);
  }
  assert_int_equal(gpuarray_get_elsize(GA_CDOUBLE), 16);
  assert_int_equal(gpuarray_get_elsize(GA_FLOAT4), 16);
}

HOST_TEST(unknown_type_has_no_name_and_no_size) {
  const int codes[] = {-7, 17, GA_NBASE, GA_DELIM, GA_NVEC, 100000};
  for (size_t i = 0; i < COUNT(codes); i++) {
    assert_null(gpuarray_get_type(codes[i])->cluda_name);
    assert_int_equal(gpuarray_get_elsize(codes[i]), 0);
  }
}

HOST_TEST(registered_type_is_kept_by_pointer) {
  static gpuarray_type type = {"Triple", 12, 4, 0};
  const int code = gpuarray_register_type(&type, NULL);
  assert_true(code >= GA_ENDVEC);
  assert_int_equal(type.typecode, code);
  assert_ptr_equal(gpuarray_get_type(code), &type);

  int error = GA_NO_ERROR;
  assert_int_equal(gpuarray_register_type(NULL, &error), -1);
  FAILS(error, GA_VALUE_ERROR);
}

HOST_TEST(type_flags_say_what_a_kernel_needs) {
  assert_int_equal(gpuarray_type_flags(GA_FLOAT, GA_INT, -1), 0);
  assert_int_equal(gpuarray_type_flags(GA_DOUBLE, GA_BYTE, -1), GA_USE_DOUBLE | GA_USE_SMALL);
  assert_int_equal(gpuarray_type_flags(GA_CDOUBLE, -1), GA_USE_DOUBLE | GA_USE_COMPLEX);
  assert_int_equal(gpuarray_type_flags(GA_HALF, -1), GA_USE_HALF | GA_USE_SMALL);
}
