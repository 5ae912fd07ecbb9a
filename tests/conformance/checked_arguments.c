/** @file Arrays, structs, null pointers and local memory as arguments. */
#include "harness/harness.h"

#include <stddef.h>
#include <stdint.h>

static const char *const structs =
    "#include \"cluda.h\"\n"
    "typedef struct { float x, y; } Point;\n"
    "typedef struct { ga_int id; Point at; ga_short marks[2][3]; } Body;\n"
    "typedef struct { ga_int count; float scale; } Pair;\n"
    "KERNEL void move(Pair by, GLOBAL_MEM Body *bodies, GLOBAL_MEM const Point *steps) {}\n"
    "KERNEL void pick(GLOBAL_MEM const float *in, GLOBAL_MEM float *out) { *out = in ? *in : -1; }";

typedef struct {
  int32_t id;
  float x, y;
  int16_t marks[2][3];
} Body;

static gpuprogram *struct_program(void) { return build(SOURCE(STRING(structs))); }

/** Over a buffer of the test's, so that there is nothing to clear. */
#define VECTOR(buffer, code, length, stride, start)                                                \
  (&(GpuArray){buffer, SIZES(length), (ssize_t[]){stride}, start, 1, GA_WRITEABLE, code})

static float first_float(gpudata *buffer) { return *(float *)contents(buffer); }

static void check_body(gpuprogram *program) {
  const gpufield expected[] = {{0, NULL, "id", offsetof(Body, id), 4, GA_INT},
                               {0, NULL, "at.x", offsetof(Body, x), 4, GA_FLOAT},
                               {0, NULL, "at.y", offsetof(Body, y), 4, GA_FLOAT},
                               {0, NULL, "marks", offsetof(Body, marks), 12, GA_SHORT}};
  gpuparam param = {.struct_size = sizeof param};
  OK(gpuprogram_kernel_param(program, 0, 1, &param));
  assert_int_equal(param.struct_bytes, sizeof(Body));
  const gpufield *field = param.fields;
  for (size_t i = 0; i < COUNT(expected); i++, field = field->next) {
    assert_non_null(field);
    assert_string_equal(field->name, expected[i].name);
    assert_int_equal(field->offset, expected[i].offset);
    assert_int_equal(field->size, expected[i].size);
    assert_int_equal(field->typecode, expected[i].typecode);
  }
  assert_null(field);
}

TEST(struct_is_described_and_saved_with_its_fields) {
  gpuprogram *program = struct_program();
  check_body(program);
  const char *path = scratch("structs");
  OK(gpuprogram_save(program, path));
  check_body(load(path));
}

HOST_TEST(target_describes_the_same_struct) {
  skip_without_nvrtc();
  check_body(struct_program());
}

TEST(list_of_types_with_a_number_for_a_struct_is_refused) {
  const int types[] = {GA_LONG, GA_BUFFER, GA_BUFFER};
  FAILS(GpuKernel_init(empty_kernel(), context, 1, LIST(structs), NULL, "move", 3, types, 0, NULL),
        GA_VALUE_ERROR, "Pair", "gpuarray_register_type");
}

TEST(array_argument_starts_at_its_first_element) {
  GpuKernel *pick = kernel_of(struct_program(), "pick");
  const float numbers[1025] = {[0] = 3, [1024] = 7};
  gpudata *in = buffer_of(numbers, sizeof numbers), *out = zeros(4);
  OK(GpuKernel_setarg_array(pick, 1, VECTOR(out, GA_FLOAT, 1, 4, 0)));
  for (size_t start = 0; start <= 1024; start += 1024) {
    OK(GpuKernel_setarg_array(pick, 0, VECTOR(in, GA_FLOAT, 1, 4, 4 * start)));
    OK(call_once(pick, NULL));
    assert_true(first_float(out) == numbers[start]);
  }
}

TEST(array_argument_is_checked) {
  gpuprogram *program = struct_program();
  GpuKernel *pick = kernel_of(program, "pick"), *move = kernel_of(program, "move");
  gpudata *data = zeros(96);
  FAILS(GpuKernel_setarg_array(pick, 0, VECTOR(data, GA_INT, 4, 4, 0)), GA_VALUE_ERROR,
        "(in) is const float *", "ga_int");
  FAILS(GpuKernel_setarg_array(pick, 0, VECTOR(data, GA_FLOAT, 4, 8, 0)), GA_VALUE_ERROR,
        "contiguous");
  FAILS(GpuKernel_setarg_array(pick, 0, VECTOR(data, GA_FLOAT, 4, 4, 2)), GA_UNALIGNED_ERROR,
        "4 bytes");
  FAILS(GpuKernel_setarg_array(pick, 2, VECTOR(data, GA_FLOAT, 4, 4, 0)), GA_VALUE_ERROR, "range");
  GpuArray *read_only = VECTOR(data, GA_FLOAT, 4, 4, 0);
  read_only->flags = 0;
  OK(GpuKernel_setarg_array(pick, 0, read_only));
  FAILS(GpuKernel_setarg_array(pick, 1, read_only), GA_VALUE_ERROR, "read-only");

  static gpuarray_type body = {"Body", sizeof(Body), 4, 0};
  const int code = gpuarray_register_type(&body, NULL);
  GpuArray *bodies = VECTOR(data, code, 4, sizeof(Body), 0);
  OK(GpuKernel_setarg_array(move, 1, bodies));
  OK(GpuKernel_setarg_array(move, 2, read_only));
  FAILS(GpuKernel_setarg_array(move, 2, bodies), GA_VALUE_ERROR, "have 8 bytes", "Body (24 bytes)");
  FAILS(GpuKernel_setarg_array(move, 2, VECTOR(data, GA_DOUBLE, 4, 8, 0)), GA_VALUE_ERROR,
        "ga_double");
  FAILS(GpuKernel_setarg_array(move, 0, bodies), GA_VALUE_ERROR, "is Pair, got an array");
}

TEST(null_buffer_is_a_null_pointer) {
  GpuKernel *pick = kernel_of(struct_program(), "pick");
  gpudata *in = buffer_of(&(float){5}, 4), *out = zeros(4);
  OK(call_once(pick, ARGS(in, out)));
  assert_true(first_float(out) == 5);
  OK(call_once(pick, ARGS(GA_NULL_BUFFER, out)));
  assert_true(first_float(out) == -1);
}

TEST(address_of_a_buffer_is_named_as_the_mistake) {
  GpuKernel *pick = kernel_of(struct_program(), "pick");
  gpudata *out = zeros(4);
  /* What follows the variable looks like the rest of a buffer. */
  _Alignas(16) void *variables[8] = {out, context, context, context, NULL};
  FAILS(GpuKernel_setarg(pick, 0, variables), GA_VALUE_ERROR, "(in)", "&buffer");
  for (int launches = 0; launches < 2; launches++) {
    FAILS(call_once(pick, ARGS(out, variables)), GA_VALUE_ERROR, "(out)", "&buffer");
    FAILS(call_once(pick, ARGS(out, &out)), GA_VALUE_ERROR, "(out)", "&buffer");
    OK(call_once(pick, ARGS(out, out)));
  }
}

static GpuKernel *local_kernel(void) {
  skip_unless(on_opencl(), "only OpenCL C has __local parameters");
  return kernel_of(build(SOURCE(STRING(
                       "__kernel void k(__local uint *a, __global uint *out, __local uint *b) {\n"
                       "  const uint i = get_local_id(0);\n  a[i] = i;\n  b[i] = 100 * i;\n"
                       "  barrier(CLK_LOCAL_MEM_FENCE);\n  if (i == 0) *out += a[7] + b[3];\n}"))),
                   "k");
}

TEST(local_parameters_take_their_bytes) {
  GpuKernel *k = local_kernel();
  gpudata *out = zeros(4);
  gpukernel_info info = {.struct_size = sizeof info};
  OK(GpuKernel_info(k, &info));
  assert_int_equal(info.param_count, 2);
  assert_int_equal(info.has_last_local, 1);
  OK(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 32, ARGS(SIZE(32), out)));
  OK(GpuKernel_setarg(k, 1, out));
  FAILS(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 32, NULL), GA_VALUE_ERROR, "(a)", "not set");
  OK(GpuKernel_setarg_local(k, 0, 32));
  OK(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 32, NULL));
  FAILS(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 0, NULL), GA_VALUE_ERROR, "`shared` is 0");
  OK(GpuKernel_setarg_local(k, 2, 32));
  OK(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 0, NULL));
  assert_int_equal(first_word(out), 3 * 307);
  FAILS(GpuKernel_call(k, 1, SIZES(1), SIZES(8), 32, NULL), GA_VALUE_ERROR, "(b)", "both");
}

TEST(local_memory_is_checked) {
  GpuKernel *k = local_kernel();
  gpudata *out = zeros(4);
  const size_t limit = (size_t)property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK);
  FAILS(GpuKernel_setarg_local(k, 1, 32), GA_VALUE_ERROR, "(out)", "__local");
  FAILS(GpuKernel_setarg_local(k, 0, 0), GA_VALUE_ERROR, "0 bytes");
  FAILS(GpuKernel_setarg_local(k, 3, 32), GA_VALUE_ERROR, "range");
  FAILS(GpuKernel_setarg(k, 0, out), GA_VALUE_ERROR, "got a buffer");
  const size_t sizes[] = {limit / 2 + 1, SIZE_MAX};
  for (size_t i = 0; i < COUNT(sizes); i++)
    FAILS(GpuKernel_call(k, 1, SIZES(1), SIZES(8), limit / 2, ARGS(SIZE(sizes[i]), out)),
          GA_VALUE_ERROR, "shared memory", format("%zu", limit));
}
