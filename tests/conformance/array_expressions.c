/** @file Fused expressions, on a shape for each kind of plan, against loops on the host. */
#include "array_fixtures.h"

#include <math.h>

#define VALUES(...) COUNT(((gpuvalue[]){__VA_ARGS__})), ((gpuvalue[]){__VA_ARGS__})
#define ARRAY(a) ((gpuoperand){.array = (a)})
#define WEAK(x) ((gpuoperand){.typecode = GA_DOUBLE, .weak = 1, .real = (x)})
#define INPUTS(...) COUNT(((gpuoperand[]){__VA_ARGS__})), ((gpuoperand[]){__VA_ARGS__})
#define END INT64_MAX

static gpuexpr *expr;

static void free_expr(void *handle) { gpuexpr_free(handle); }

static void begin(void) {
  OK(gpuexpr_new(&expr, context));
  defer(free_expr, expr);
}

static gpuvalue floats(unsigned int nd) {
  gpuvalue value;
  OK(gpuexpr_array(expr, &value, GA_FLOAT, nd));
  return value;
}

static gpuvalue constant(double x) {
  gpuvalue value;
  OK(gpuexpr_constant(expr, &value, &WEAK(x)));
  return value;
}

static gpuvalue apply(const char *name, unsigned int count, const gpuvalue *operands) {
  gpuvalue value;
  OK(gpuexpr_apply(expr, &value, name, count, operands));
  return value;
}
#define OP(name, ...) apply(#name, VALUES(__VA_ARGS__))

static gpuvalue along(unsigned int axis, int op, gpuvalue a) {
  OK(gpuexpr_reduce(expr, &a, a, op, 1, &axis, 1, GA_DEFAULT_TYPE));
  return a;
}

static gpuvalue part(gpuvalue a, int64_t start, int64_t stop) {
  OK(gpuexpr_index(expr, &a, a, 1, &(gpuindex){GA_INDEX_SLICE, start, stop, 1}));
  return a;
}

static void clear_outputs(void *outputs) {
  for (int k = 0; k < 3; k++) GpuArray_clear((GpuArray *)outputs + k);
  free(outputs);
}

static GpuArray *results(unsigned int output_count, unsigned int count, const gpuoperand *inputs) {
  GpuArray *outputs = calloc(3, sizeof *outputs);
  defer(clear_outputs, outputs);
  OK(gpuexpr_run(expr, count, inputs, output_count, outputs));
  return outputs;
}

static void count_launch(void *count, const char *summary, const char *source) {
  (void)summary, (void)source;
  ++*(int *)count;
}

static int launches(unsigned int count, const gpuoperand *inputs) {
  int total = 0;
  OK(gpuexpr_compile(expr, count, inputs, count_launch, &total));
  return total;
}

/** Each row's a - max(a) over its sum, and the place of its greatest element. */
static void check_rows(const GpuArray *a, const char *name) {
  const size_t rows = a->dimensions[0], length = a->dimensions[1];
  const GpuArray *outputs = results(2, INPUTS(ARRAY(a)));
  const double *given = numbers(a), *shares = numbers(&outputs[0]), *places = numbers(&outputs[1]);
  for (size_t row = 0; row < rows; row++, given += length, shares += length) {
    size_t best = 0;
    double sum = 0;
    for (size_t k = 0; k < length; k++) best = given[k] > given[best] ? k : best;
    for (size_t k = 0; k < length; k++) sum += given[k] - given[best] - 1;
    CHECK(places[row] == best, "%s: row %zu is greatest at %zu, not %g", name, row, best,
          places[row]);
    for (size_t k = 0; k < length; k++)
      CHECK(fabs(shares[k] * sum / (given[k] - given[best] - 1) - 1) < 1e-5,
            "%s: element %zu of row %zu is %g", name, k, row, shares[k]);
  }
}

TEST(fused_rows_of_any_length_and_layout) {
  begin();
  const gpuvalue a = floats(2);
  const gpuvalue below = OP(subtract, OP(subtract, a, along(1, GA_REDUCE_MAX, a)), constant(1));
  OK(gpuexpr_output(expr, OP(divide, below, along(1, GA_REDUCE_SUM, below))));
  OK(gpuexpr_output(expr, along(1, GA_REDUCE_ARGMAX, a)));

  const GpuArray *memory = random_array(GA_FLOAT, SHAPE(40000), 1);
  check_rows(strided(memory, 0, SHAPE(300, 3), STEPS(3, 1)), "short");
  check_rows(strided(memory, 0, SHAPE(21, 100), STEPS(100, 1)), "in packs");
  check_rows(strided(memory, 0, SHAPE(3, 1500), STEPS(1500, 1)), "for several warps");
  check_rows(strided(memory, 1, SHAPE(5, 71), STEPS(71, 1)), "off alignment");
  check_rows(strided(memory, 400, SHAPE(4, 90), STEPS(100, -1)), "backwards");
  check_rows(strided(memory, 0, SHAPE(40, 20), STEPS(1, 40)), "across memory");
  check_rows(strided(memory, 0, SHAPE(1, 39999), STEPS(0, 1)), "too long to hold");
  assert_int_equal(launches(INPUTS(ARRAY(strided(memory, 0, SHAPE(21, 100), STEPS(100, 1))))), 1);
}

TEST(fused_work_before_and_after_a_whole_sum) {
  begin();
  const gpuvalue a = floats(1), b = floats(1);
  OK(gpuexpr_output(expr, OP(negative, along(0, GA_REDUCE_SUM, OP(absolute, OP(subtract, a, b))))));
  const GpuArray *x = random_array(GA_FLOAT, SHAPE(70000), 1);
  const GpuArray *y = random_array(GA_FLOAT, SHAPE(70000), 2);
  const double *xs = numbers(x), *ys = numbers(y);
  double sum = 0;
  for (size_t k = 0; k < 70000; k++) sum += fabs(xs[k] - ys[k]);
  HOLDS(results(1, INPUTS(ARRAY(x), ARRAY(y))), -sum);
  const GpuArray *none = array_of(GA_FLOAT, SHAPE(0), NULL);
  HOLDS(results(1, INPUTS(ARRAY(none), ARRAY(none))), 0);
}

TEST(nearest_centre_is_one_kernel) {
  begin();
  const gpuvalue from = floats(3), to = floats(3);
  const gpuvalue gaps = OP(subtract, from, to);
  const gpuvalue distances = along(2, GA_REDUCE_SUM, OP(power, gaps, constant(2)));
  OK(gpuexpr_output(expr, along(1, GA_REDUCE_ARGMIN, distances)));
  const GpuArray *points = array_of(GA_FLOAT, SHAPE(3, 1, 2), (float[]){9, 9, 0, 1, 5, 4});
  const GpuArray *centres = array_of(GA_FLOAT, SHAPE(1, 4, 2), (float[]){0, 0, 5, 5, 8, 8, 0, 0});
  HOLDS(results(1, INPUTS(ARRAY(points), ARRAY(centres))), 2, 0, 1);
  assert_int_equal(launches(INPUTS(ARRAY(points), ARRAY(centres))), 1);
}

TEST(fused_updates_see_each_other_and_any_overlap) {
  begin();
  const gpuvalue m = floats(1), p = floats(1);
  gpuvalue rate;
  OK(gpuexpr_number(expr, &rate, &WEAK(0)));
  OK(gpuexpr_apply_into(expr, m, "multiply", VALUES(m, rate)));
  OK(gpuexpr_apply_into(expr, p, "add", VALUES(p, m)));

  const GpuArray *a = array_of(GA_FLOAT, SHAPE(4), (float[]){1, 2, 3, 4});
  const GpuArray *b = array_of(GA_FLOAT, SHAPE(4), (float[]){10, 20, 30, 40});
  assert_int_equal(launches(INPUTS(ARRAY(a), ARRAY(b), WEAK(2))), 1);
  results(0, INPUTS(ARRAY(a), ARRAY(b), WEAK(2)));
  HOLDS(a, 2, 4, 6, 8);
  HOLDS(b, 12, 24, 36, 48);
  results(0, INPUTS(ARRAY(a), ARRAY(a), WEAK(0.5)));
  HOLDS(a, 2, 4, 6, 8);
  results(0, INPUTS(ARRAY(strided(a, 0, SHAPE(3), STEPS(1))),
                    ARRAY(strided(a, 1, SHAPE(3), STEPS(1))), WEAK(10)));
  HOLDS(a, 20, 60, 100, 68);
}

TEST(a_fused_stencil_in_place_reads_before_it_writes) {
  begin();
  const gpuvalue u = floats(1);
  const gpuvalue before = OP(negative, u);
  OK(gpuexpr_store(expr, part(u, 1, -1), OP(add, part(u, 0, -2), part(u, 2, END))));
  OK(gpuexpr_store(expr, part(before, 0, 1), constant(7)));
  OK(gpuexpr_output(expr, OP(add, before, u)));
  OK(gpuexpr_output(expr, part(u, 1, 3)));
  const GpuArray *a = array_of(GA_FLOAT, SHAPE(5), (float[]){1, 2, 4, 8, 16});
  const GpuArray *outputs = results(2, INPUTS(ARRAY(a)));
  HOLDS(a, 1, 5, 10, 20, 16);
  HOLDS(&outputs[0], 8, 3, 6, 12, 0);
  HOLDS(&outputs[1], 5, 10);
  assert_ptr_equal(outputs[1].data, a->data);
}

TEST(a_fused_stencil_of_two_dimensions) {
  enum { ROWS = 41, COLUMNS = 50 };
  begin();
  const gpuvalue u = floats(2);
  const int64_t corners[][2] = {{0, 1}, {2, 1}, {1, 0}, {1, 2}};
  gpuvalue sum = 0;
  for (int k = 0; k < 4; k++) {
    const int64_t top = corners[k][0], left = corners[k][1];
    const gpuindex index[] = {{GA_INDEX_SLICE, top, top + ROWS - 2, 1},
                              {GA_INDEX_SLICE, left, left + COLUMNS - 2, 1}};
    gpuvalue view;
    OK(gpuexpr_index(expr, &view, u, 2, index));
    sum = k == 0 ? view : OP(add, OP(divide, sum, constant(2)), view);
  }
  OK(gpuexpr_output(expr, sum));

  const GpuArray *a = random_array(GA_FLOAT, SHAPE(ROWS, COLUMNS), 1);
  const double *given = numbers(a);
  double expected[ROWS - 2][COLUMNS - 2] = {0};
  for (int y = 0; y < ROWS - 2; y++)
    for (int x = 0; x < COLUMNS - 2; x++)
      for (int k = 0; k < 4; k++)
        expected[y][x] =
            expected[y][x] / 2 + given[(y + corners[k][0]) * COLUMNS + x + corners[k][1]];
  check_numbers(results(1, INPUTS(ARRAY(a))), *expected, "the stencil");
}

TEST(a_graph_replays_a_fused_run) {
  begin();
  const gpuvalue x = floats(1);
  OK(gpuexpr_store(expr, part(x, 1, END), part(x, 0, -1)));
  const GpuArray *a = array_of(GA_FLOAT, SHAPE(4), (float[]){1, 2, 3, 4});
  gpugraph *graph;
  OK(gpugraph_begin(&graph, context));
  results(0, INPUTS(ARRAY(a)));
  OK(gpugraph_end(graph));
  HOLDS(a, 1, 2, 3, 4);
  OK(gpugraph_launch(graph, NULL));
  OK(gpugraph_launch(graph, NULL));
  gpugraph_release(graph);
  HOLDS(a, 1, 1, 1, 2);
}

TEST(an_expression_refuses_before_it_writes) {
  begin();
  const gpuvalue a = floats(1), b = floats(1);
  gpuvalue value;
  FAILS(gpuexpr_apply(expr, &value, "invert", VALUES(a)), GA_TYPE_ERROR, "invert", "float32");
  FAILS(gpuexpr_output(expr, value), GA_VALUE_ERROR, "not a value");
  FAILS(gpuexpr_store(expr, constant(1), a), GA_VALUE_ERROR, "a number");
  OK(gpuexpr_store(expr, a, constant(0)));
  OK(gpuexpr_store(expr, a, OP(add, a, b)));

  GpuArray *x = array_of(GA_FLOAT, SHAPE(2), (float[]){1, 2});
  const GpuArray *longer = array_of(GA_FLOAT, SHAPE(3), NULL);
  FAILS(gpuexpr_run(expr, INPUTS(ARRAY(x), ARRAY(longer)), 0, NULL), GA_VALUE_ERROR, "(2,)",
        "(3,)");
  FAILS(gpuexpr_run(expr, INPUTS(ARRAY(x)), 0, NULL), GA_TYPE_ERROR, "2 inputs");
  FAILS(gpuexpr_run(expr, INPUTS(ARRAY(x), WEAK(1)), 0, NULL), GA_TYPE_ERROR, "input 1", "number");
  x->flags &= ~GA_WRITEABLE;
  FAILS(gpuexpr_run(expr, INPUTS(ARRAY(x), ARRAY(x)), 0, NULL), GA_VALUE_ERROR, "read-only");
  HOLDS(x, 1, 2);
}
