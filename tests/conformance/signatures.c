/** @file Signatures from the compiler, lists of types, and devices without doubles. */
#include "harness/harness.h"

typedef struct {
  int8_t tag;
  int64_t count;
  float weight;
} Record;

enum { POINTER = GA_PARAM_POINTER, INPUT = GA_PARAM_POINTER | GA_PARAM_CONST };

typedef struct {
  const char *name;
  const char *type;
  size_t size;
  int typecode;
  int flags;
} Expected;

static void check_signature(const char *file, const char *name, const Expected *expected,
                            unsigned int count) {
  gpuprogram *program = build_file(file);
  gpukernel_info info = {.struct_size = sizeof info};
  unsigned int k = 0;
  for (;; k++) {
    OK(gpuprogram_kernel_info(program, k, &info));
    if (strcmp(info.name, name) == 0) break;
  }
  assert_int_equal(info.param_count, count);
  gpuparam got = {.struct_size = sizeof got};
  for (unsigned int i = 0; i < count; i++) {
    OK(gpuprogram_kernel_param(program, k, i, &got));
    assert_string_equal(got.name, expected[i].name);
    if (expected[i].type) assert_string_equal(got.type, expected[i].type);
    assert_int_equal(got.size, expected[i].size);
    assert_int_equal(got.flags, expected[i].flags);
    const bool is_size = expected[i].typecode == GA_SIZE && got.typecode == GA_ULONG;
    if (!is_size) assert_int_equal(got.typecode, expected[i].typecode);
    assert_true(got.offset + got.size <= info.packed_size);
  }
  count += (unsigned int)info.has_last_local;
  FAILS(gpuprogram_kernel_param(program, k, count, &got), GA_VALUE_ERROR, format("%u", count));
}

TEST(signature_has_names_types_sizes_and_constness) {
  const Expected axpy[] = {{"n", NULL, 8, GA_SIZE, 0},
                           {"a", "float", 4, GA_FLOAT, 0},
                           {"x", "const float *", 8, GA_FLOAT, INPUT},
                           {"y", "float *", 8, GA_FLOAT, POINTER}};
  const Expected by_value[] = {
      {"small", NULL, 1, GA_UBYTE, 0},      {"record", "Record", sizeof(Record), GA_OPAQUE, 0},
      {"quad", "float4", 16, GA_FLOAT4, 0}, {"pair", "int2", 8, GA_INT2, 0},
      {"scale", NULL, 4, GA_FLOAT, 0},      {"out", NULL, 8, GA_FLOAT, POINTER}};
  const Expected reverse[] = {{"n", NULL, 4, GA_UINT, 0}, {"data", NULL, 8, GA_UINT, POINTER}};
  const Expected from_half[] = {
      axpy[0], {"in", NULL, 8, GA_HALF, INPUT}, {"out", NULL, 8, GA_FLOAT, POINTER}};
  check_signature("basic.cl", "axpy", axpy, COUNT(axpy));
  check_signature("signatures.cl", "by_value", by_value, COUNT(by_value));
  check_signature("signatures.cl", "no_parameters", NULL, 0);
  check_signature("shared_memory.cl", "reverse", reverse, COUNT(reverse));
  check_signature("dialect.cl", "from_half", from_half, COUNT(from_half));
}

static gpuparam first_kernels_param(gpuprogram *program, unsigned int index) {
  gpuparam param = {.struct_size = sizeof param};
  OK(gpuprogram_kernel_param(program, 0, index, &param));
  return param;
}

TEST(types_are_seen_through_macros_typedefs_and_qualifiers) {
  gpuprogram *program = build(SOURCE(STRING(
      "#include \"cluda.h\"\n#define int long\ntypedef int wide;\nstruct Hidden;\n"
      "KERNEL void k(GLOBAL_MEM struct Hidden *a, GLOBAL_MEM wide *const b, wide c) { *b = c; }")));
  assert_int_equal(first_kernels_param(program, 0).typecode, GA_OPAQUE);
  assert_int_equal(first_kernels_param(program, 1).typecode, GA_LONG);
  assert_int_equal(first_kernels_param(program, 1).flags, POINTER);
  assert_int_equal(first_kernels_param(program, 2).typecode, GA_LONG);
}

/* Pasted together, the type is the compiler's own and not the dialect's. */
TEST(long_long_has_64_bits_or_is_refused) {
  const char *text = "#define TWICE(word) word word\n" VALUE_KERNEL("sizeof(TWICE(long))");
  gpuprogram *program =
      build(SOURCE(STRING(format("%stypedef TWICE(long) i64;\nKERNEL void a(GLOBAL_MEM i64 *x) {}\n"
                                 "KERNEL void b(GLOBAL_MEM unsigned TWICE(long) *x) {}\n"
                                 "KERNEL void c(GLOBAL_MEM TWICE(long) *x) {}",
                                 text))));
  const bool is_wide = value_of(program) != 8;
  if (!is_wide) assert_int_equal(first_kernels_param(program, 0).typecode, GA_LONG);
  for (const char **name = LIST("a", "b", "c"); *name; name++) {
    const int code = GpuKernel_from_program(empty_kernel(), program, *name, 0);
    is_wide ? FAILS(code, GA_UNSUPPORTED_ERROR, "128 bits", "ga_long") : OK(code);
  }
}

HOST_TEST(cpp_types_are_resolved) {
  skip_without_nvrtc();
  gpuprogram *program = build(SOURCE(STRING(
      "struct float8 { char bits; };\ntemplate <class T> struct Of { typedef T type; };\n"
      "template <class T> __global__ void k(typename Of<T>::type *, decltype(T()), const T &, "
      "float8) {}\ntemplate __global__ void k<float>(float *, float, const float &, float8);")));
  assert_int_equal(first_kernels_param(program, 0).typecode, GA_FLOAT);
  assert_int_equal(first_kernels_param(program, 1).typecode, GA_FLOAT);
  assert_int_equal(first_kernels_param(program, 2).flags, INPUT);
  assert_int_equal(first_kernels_param(program, 3).typecode, GA_OPAQUE);
}

HOST_TEST(target_gives_the_same_signatures) {
  skip_without_nvrtc();
  signature_has_names_types_sizes_and_constness();
  types_are_seen_through_macros_typedefs_and_qualifiers();
}

#define INIT(k, file, name, ...)                                                                   \
  GpuKernel_init(k, context, 1, LIST(read_file(data_file(file), NULL)), NULL, name,                \
                 COUNT(((int[]){__VA_ARGS__})), (int[]){__VA_ARGS__}, 0, NULL)

TEST(list_that_would_misread_the_arguments_is_refused) {
  GpuKernel *k = empty_kernel();
  FAILS(INIT(k, "basic.cl", "axpy", GA_SIZE, GA_DOUBLE, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR,
        "axpy", "(a)", "float", "double");
  FAILS(INIT(k, "basic.cl", "axpy", GA_SIZE, GA_INT, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR, "(a)",
        "float", "int");
  FAILS(INIT(k, "basic.cl", "axpy", GA_UINT, GA_FLOAT, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR,
        "(n)");
  FAILS(INIT(k, "basic.cl", "axpy", GA_BUFFER, GA_FLOAT, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR,
        "(n)");
  FAILS(INIT(k, "basic.cl", "axpy", GA_SIZE, GA_FLOAT, GA_SIZE, GA_BUFFER), GA_VALUE_ERROR, "(x)",
        "const float *");
  FAILS(INIT(k, "basic.cl", "axpy", GA_SIZE, 200, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR, "200");
  FAILS(INIT(k, "basic.cl", "axpy", GA_SIZE, GA_FLOAT, GA_BUFFER), GA_VALUE_ERROR, "3", "4");
  FAILS(INIT(k, "basic.cl", "add", GA_SIZE, GA_UINT, GA_BUFFER, GA_BUFFER), GA_VALUE_ERROR, "3",
        "4");
}

TEST(other_signedness_and_a_buffer_with_its_offset_are_accepted) {
  GpuKernel *k = empty_kernel();
  OK(INIT(k, "signatures.cl", "with_offset", GA_BUFFER, GA_SSIZE, GA_UINT));
  gpudata *out = zeros(8);
  OK(call_once(k, ARGS(out, SIZE(4), UINT(9))));
  assert_memory_equal(contents(out), ((uint32_t[]){0, 9}), 8);
}

TEST(structs_and_vectors_pass_by_value) {
  static gpuarray_type record = {"Record", sizeof(Record), _Alignof(Record), 0};
  static gpuarray_type smaller = {"Smaller", 16, 8, 0};
  GpuKernel *listed = empty_kernel();
  FAILS(INIT(listed, "signatures.cl", "by_value", GA_UBYTE, gpuarray_register_type(&smaller, NULL),
             GA_FLOAT4, GA_INT2, GA_FLOAT, GA_BUFFER),
        GA_VALUE_ERROR, "(record)", "Smaller");
  OK(INIT(listed, "signatures.cl", "by_value", GA_UBYTE, gpuarray_register_type(&record, NULL),
          GA_FLOAT4, GA_INT2, GA_FLOAT, GA_BUFFER));
  GpuKernel *handles[] = {listed, kernel_of(build_file("signatures.cl"), "by_value")};
  const float expected[] = {1, -2, 3, 4, 5, 6, 7, 8};
  for (size_t i = 0; i < COUNT(handles); i++) {
    gpudata *out = zeros(sizeof expected);
    OK(call_once(handles[i], ARGS(&(uint8_t){1}, &(Record){-2, 3, 4}, (float[]){5, 0, 0, 6},
                                  (int32_t[]){0, 7}, &(float){8}, out)));
    assert_memory_equal(contents(out), expected, sizeof expected);
  }
}

TEST(kernel_may_have_no_parameters) {
  OK(call_once(kernel_of(build_file("signatures.cl"), "no_parameters"), NULL));
}

TEST(double_scalar_keeps_its_width) {
  skip_unless(property(GA_DEVICE_DOUBLE_PRECISION) != 0, "the device has no doubles");
  GpuKernel *k = empty_kernel();
  gpudata *out = zeros(12);
  OK(INIT(k, "doubles.cl", "takes_double", GA_DOUBLE, GA_UINT, GA_BUFFER));
  OK(call_once(k, ARGS(&(double){0.1}, UINT(7), out)));
  assert_memory_equal(contents(out), ((float[]){0.1F, 7, 8}), 12);
}

CHILD(works_without_doubles) {
  assert_int_equal(property(GA_DEVICE_DOUBLE_PRECISION), 0);
  const char *sources[] = {
      "#include \"cluda.h\"\nKERNEL void k(ga_double x) {}",
      "#include \"cluda.h\"\nstruct S { ga_double x; };\nKERNEL void k(GLOBAL_MEM struct S *s) {}",
      "__kernel void k(__global float *x) { double sum = x[0]; x[0] = sum + x[1] - x[0]; }",
      "__kernel void k(__global double2 *x) {}"};
  for (size_t i = 0; i < COUNT(sources); i++)
    FAILS(GpuKernel_from_program(empty_kernel(), build(SOURCE(STRING(sources[i]))), "k", 0),
          GA_DEVSUP_ERROR, "does not support double precision");

  gpuprogram *program = build(SOURCE(
      STRING("#ifndef GA_NO_DOUBLE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
             "__kernel void value(__global uint *out) { *out = sizeof(real) * 100 + __LINE__; }")));
  assert_int_equal(value_of(program), 406);
  FAILS(GpuKernel_from_program(empty_kernel(), program, "value", GA_USE_DOUBLE), GA_DEVSUP_ERROR,
        "does not support double precision");
}

TEST(device_without_doubles_refuses_what_needs_them) {
  skip_unless(on_opencl(), "only an OpenCL device may lack doubles");
  RUN_CHILD("works_without_doubles", "GPUARRAY_OPENCL_NO_DOUBLE=1");
}
