/** @file Elementwise expressions, on a layout for each kind of plan. */
#include "array_fixtures.h"

#include <pthread.h>

#define VARIABLES(...)                                                                             \
  COUNT(((gpuelemwise_arg[]){__VA_ARGS__})), (gpuelemwise_arg[]) { __VA_ARGS__ }

static void free_expression(void *ge) { GpuElemwise_free(ge); }

static GpuElemwise *expression(const char *preamble, const char *text, unsigned int n,
                               gpuelemwise_arg *args, int flags) {
  GpuElemwise *ge = GpuElemwise_new(context, preamble, text, n, args, 0, flags);
  CHECK(ge, "%s", gpucontext_error(context, 0));
  return defer(free_expression, ge);
}

static GpuElemwise *addition(int type) {
  return expression(NULL, "c = a + b",
                    VARIABLES({"a", type, GE_READ}, {"b", type, GE_READ}, {"c", type, GE_WRITE}),
                    0);
}

typedef struct {
  size_t offset;
  ssize_t strides[3];
} View;

typedef struct {
  const char *name;
  size_t dims[3];
  View a, b, c;
} Case;

static const Case cases[] = {
    {"contiguous", {1, 1, 1003}, {0, {0, 0, 1}}, {0, {0, 0, 1}}, {0, {0, 0, 1}}},
    {"each off alignment", {1, 1, 1003}, {1, {0, 0, 1}}, {14, {0, 0, 1}}, {7, {0, 0, 1}}},
    {"odd rows", {1, 17, 263}, {0, {0, 263, 1}}, {0, {0, 0, 1}}, {0, {0, 263, 1}}},
    {"a column", {1, 5, 32}, {0, {0, 32, 1}}, {0, {0, 1, 0}}, {0, {0, 32, 1}}},
    {"reversed", {1, 1, 700}, {699, {0, 0, -1}}, {0, {0, 0, 1}}, {699, {0, 0, -1}}},
    {"transposed", {1, 67, 70}, {0, {0, 70, 1}}, {0, {0, 1, 67}}, {0, {0, 70, 1}}},
    {"transposed, odd", {1, 47, 259}, {0, {0, 259, 1}}, {0, {0, 1, 47}}, {3, {0, 259, 1}}},
    {"transposed in a stack", {19, 3, 21}, {0, {1, 19, 57}}, {0, {1, 0, 19}}, {0, {63, 21, 1}}},
    {"gaps", {7, 11, 13}, {1100, {-170, 14, 1}}, {0, {2, 30, 330}}, {1, {400, 30, 2}}},
};

/** A view of a buffer that ends with it, so that a tool can see any access past its end. */
static GpuArray *operand(int type, const Case *each, const View *view, uint64_t seed) {
  size_t size = view->offset + 1;
  for (int d = 0; d < 3; d++)
    if (view->strides[d] > 0) size += (each->dims[d] - 1) * (size_t)view->strides[d];
  return strided(random_array(type, 1, &size, seed), view->offset, 3, each->dims, view->strides);
}

static void check_addition(int type) {
  GpuElemwise *add = addition(type);
  for (const Case *each = cases; each < cases + COUNT(cases); each++) {
    GpuArray *a = operand(type, each, &each->a, 1);
    GpuArray *b = operand(type, each, &each->b, 2);
    GpuArray *c = operand(type, each, &each->c, 3);
    const size_t size = GpuArray_ITEMSIZE(c);
    size_t bytes = 0;
    OK(gpudata_property(c->data, GA_BUFFER_PROP_SIZE, &bytes));
    GpuArray *whole = strided(c, 0, SHAPE(bytes / size), STEPS(1));
    double *expected = numbers(whole);
    const double *x = numbers(a);
    const double *y = numbers(b);
    for (size_t i = 0; i < element_count(c); i++) expected[offset_of(c, i) / size] = x[i] + y[i];
    OK(GpuElemwise_call(add, ARGS(a, b, c), 0));
    check_numbers(whole, expected, each->name);
  }
}

TEST(floats_are_added_in_every_layout_and_nothing_else_is_written) { check_addition(GA_FLOAT); }

TEST(bytes_are_added_in_every_layout_and_nothing_else_is_written) { check_addition(GA_UBYTE); }

TEST(output_may_overlap_an_input) {
  GpuArray *a = random_array(GA_FLOAT, SHAPE(3000), 4);
  double *expected = numbers(a);
  for (size_t i = 2999; i > 0; i--) expected[i] += expected[i - 1];
  GpuArray *later = strided(a, 1, SHAPE(2999), STEPS(1));
  OK(GpuElemwise_call(addition(GA_FLOAT), ARGS(later, strided(a, 0, SHAPE(2999), STEPS(1)), later),
                      0));
  check_numbers(a, expected, "the sums of neighbours");
}

TEST(work_in_place_or_between_columns_takes_no_more_memory) {
  GpuElemwise *add = addition(GA_FLOAT);
  GpuArray *a = random_array(GA_FLOAT, SHAPE(64, 8), 5);
  GpuArray *left = strided(a, 0, SHAPE(64, 4), STEPS(8, 1));
  GpuArray *right = strided(a, 4, SHAPE(64, 4), STEPS(8, 1));
  gpupool_info *before = SIZED(gpupool_info, .hits = 0);
  gpupool_info *after = SIZED(gpupool_info, .hits = 0);
  OK(gpucontext_pool_info(context, before));
  OK(GpuElemwise_call(add, ARGS(left, right, left), 0));
  OK(gpucontext_pool_info(context, after));
  assert_int_equal(after->hits + after->misses, before->hits + before->misses);
}

TEST(names_scalars_and_a_preamble_are_the_callers_own) {
  GpuElemwise *ge =
      expression("#define plan 2\nWITHIN_KERNEL float twice(float x) { return plan * x; }",
                 "n = twice(i) + column + (n > 5), number = n / 1000 // a comment",
                 VARIABLES({"i", GA_BYTE, GE_SCALAR}, {"n", GA_FLOAT, GE_READ | GE_WRITE},
                           {"column", GA_LONG, GE_SCALAR | GE_READ}, {"number", GA_BOOL, GE_WRITE}),
                 GE_NOADDR64);
  GpuArray *n = array_of(GA_FLOAT, SHAPE(2), (float[]){1, 9});
  GpuArray *truth = array_of(GA_BOOL, SHAPE(2), NULL);
  OK(GpuElemwise_call(ge, ARGS(&(int8_t){-3}, n, &(int64_t){100}, truth), GE_NOCOLLAPSE));
  HOLDS(n, 94, 95);
  HOLDS(truth, 1, 1);
}

TEST(halves_are_computed_as_floats) {
  GpuElemwise *ge =
      expression(NULL, "x = x * factor / 1000",
                 VARIABLES({"x", GA_HALF, GE_READ | GE_WRITE}, {"factor", GA_HALF, GE_SCALAR}),
                 GE_CONVERT_F16);
  GpuArray *x = array_of(GA_HALF, SHAPE(1), (ga_half_t[]){ga_float2half(2000)});
  OK(GpuElemwise_call(ge, ARGS(x, (ga_half_t[]){ga_float2half(500)}), 0));
  HOLDS(x, ga_float2half(1000).h);
}

TEST(complex_numbers_have_their_operators) {
  GpuElemwise *ge =
      expression(NULL, "z = (z * w + 1) / ga_complex(0.0f, 2.0f)",
                 VARIABLES({"z", GA_CFLOAT, GE_READ | GE_WRITE}, {"w", GA_CFLOAT, GE_SCALAR}), 0);
  GpuArray *z = array_of(GA_CFLOAT, 0, NULL, (float[]){1, 2});
  OK(GpuElemwise_call(ge, ARGS(z, ((float[]){3, 4})), 0));
  assert_memory_equal(elements(z), ((float[]){5, 2}), 2 * sizeof(float));
}

TEST(shapes_differ_only_as_the_flags_allow) {
  GpuElemwise *add = addition(GA_FLOAT);
  GpuArray *row = array_of(GA_FLOAT, SHAPE(3), (float[]){1, 2, 3});
  GpuArray *column = array_of(GA_FLOAT, SHAPE(2, 1), (float[]){10, 20});
  GpuArray *sum = no_array();
  const int both = GE_BROADCAST | GE_PADSHAPE;
  FAILS(GpuElemwise_call(add, ARGS(row, column, sum), both), GA_VALUE_ERROR, "no buffer");
  OK(GpuElemwise_call(add, ARGS(row, column, sum), both | GE_ALLOCATE));
  HOLDS(sum, 11, 12, 13, 21, 22, 23);
  FAILS(GpuElemwise_call(add, ARGS(row, sum, sum), GE_BROADCAST), GA_VALUE_ERROR, "GE_PADSHAPE");
  FAILS(GpuElemwise_call(add, ARGS(column, sum, sum), 0), GA_VALUE_ERROR, "GE_BROADCAST");
  FAILS(GpuElemwise_call(add, ARGS(sum, sum, column), both), GA_VALUE_ERROR, "c ", "output");
  FAILS(GpuElemwise_call(add, ARGS(transposed(sum), row, sum), both), GA_VALUE_ERROR, "(3, 2)");
  FAILS(GpuElemwise_call(add, ARGS(array_of(GA_INT, SHAPE(3), NULL), row, row), 0), GA_VALUE_ERROR,
        "a ", "ga_float", "ga_int");
  FAILS(GpuElemwise_call(add, ARGS(row, NULL, row), 0), GA_VALUE_ERROR, "b is NULL");
  GpuArray *none = array_of(GA_FLOAT, SHAPE(0, 3), NULL);
  OK(GpuElemwise_call(add, ARGS(row, none, none), both));
}

TEST(bad_declaration_or_expression_is_refused_with_its_cause) {
  GpuElemwise *ge = NULL;
  const gpuelemwise_arg bad[] = {{"x; y", GA_INT, GE_READ}, {"1x", GA_INT, GE_READ},
                                 {"ga_x", GA_INT, GE_READ}, {"out", GA_INT, GE_READ},
                                 {NULL, GA_INT, GE_READ},   {"x", GA_BUFFER, GE_READ},
                                 {"x", GA_INT, 0},          {"x", GA_INT, GE_SCALAR | GE_WRITE}};
  for (size_t i = 0; i < COUNT(bad); i++)
    FAILS(GpuElemwise_build(&ge, context, NULL, "out = 1",
                            VARIABLES({"out", GA_INT, GE_WRITE}, bad[i]), 0),
          GA_VALUE_ERROR);
  FAILS(GpuElemwise_build(&ge, context, NULL, "out = missing", VARIABLES({"out", GA_INT, GE_WRITE}),
                          0),
        GA_IMPL_ERROR, "missing");
  assert_null(ge);
  GpuElemwise_free(NULL);
}

static void release_graph(void *graph) { gpugraph_release(graph); }

TEST(array_work_is_recorded_in_a_graph) {
  GpuElemwise *add = addition(GA_FLOAT);
  GpuArray *a = array_of(GA_FLOAT, SHAPE(3), (float[]){1, 2, 4});
  GpuArray *total = array_of(GA_FLOAT, 0, NULL, NULL);
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  defer(release_graph, graph);
  OK(GpuElemwise_call(add, ARGS(a, strided(a, 2, SHAPE(3), STEPS(-1)), a), 0));
  OK(GpuArray_reduce_axes(total, a, GA_REDUCE_SUM, 1, AXES(0)));
  OK(gpugraph_end(graph));
  HOLDS(a, 1, 2, 4);
  OK(gpugraph_launch(graph, NULL));
  OK(gpugraph_launch(graph, NULL));
  HOLDS(a, 10, 8, 10);
  HOLDS(total, 28);
}

enum { ADDITIONS = 50 };

typedef struct {
  GpuElemwise *add;
  GpuArray *step, *sum;
  int code;
} Adder;

static void *keep_adding(void *given) {
  Adder *adder = given;
  for (int i = 0; i < ADDITIONS && adder->code == GA_NO_ERROR; i++)
    adder->code = GpuElemwise_call(adder->add, ARGS(adder->sum, adder->step, adder->sum),
                                   GE_BROADCAST | GE_PADSHAPE);
  return NULL;
}

TEST(threads_share_an_expression) {
  GpuElemwise *add = addition(GA_FLOAT);
  Adder adders[4];
  pthread_t threads[COUNT(adders)];
  for (size_t t = 0; t < COUNT(adders); t++)
    adders[t] = (Adder){add, array_of(GA_FLOAT, 0, NULL, &(float){(float)t}),
                        array_of(GA_FLOAT, SHAPE(2), NULL), GA_NO_ERROR};
  for (size_t t = 0; t < COUNT(adders); t++)
    pthread_create(&threads[t], NULL, keep_adding, &adders[t]);
  for (size_t t = 0; t < COUNT(adders); t++) pthread_join(threads[t], NULL);
  for (size_t t = 0; t < COUNT(adders); t++) {
    OK(adders[t].code);
    HOLDS(adders[t].sum, (double)(t * ADDITIONS), (double)(t * ADDITIONS));
  }
}
