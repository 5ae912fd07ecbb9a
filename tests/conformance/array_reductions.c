/** @file Reductions and cumulative sums, on a layout for each kind of plan. */
#include "array_fixtures.h"

typedef struct {
  const char *name;
  size_t offset;
  size_t dims[3];
  ssize_t strides[3];
  unsigned int axis_count;
  unsigned int axes[3];
} Case;

static const Case cases[] = {
    {"all, in spans", 0, {1, 1, 33000}, {0, 0, 1}, 1, {2}},
    {"all, off alignment", 1, {1, 1, 20011}, {0, 0, 1}, 1, {2}},
    {"two long odd rows", 0, {1, 2, 17001}, {0, 17001, 1}, 1, {2}},
    {"rows", 0, {1, 9, 300}, {0, 300, 1}, 1, {2}},
    {"short rows", 0, {1, 301, 4}, {0, 4, 1}, 1, {2}},
    {"short odd rows", 1, {1, 600, 3}, {0, 3, 1}, 1, {2}},
    {"columns", 0, {1, 300, 36}, {0, 36, 1}, 1, {1}},
    {"odd columns", 0, {1, 700, 19}, {0, 19, 1}, 1, {1}},
    {"two axes apart, backwards", 1999, {20, 3, 25}, {-100, -30, -1}, 2, {2, 0}},
};

static GpuArray *input(const Case *each) {
  size_t size = each->offset + 1;
  for (int d = 0; d < 3; d++)
    if (each->strides[d] > 0) size += (each->dims[d] - 1) * (size_t)each->strides[d];
  return strided(random_array(GA_FLOAT, 1, &size, size), each->offset, 3, each->dims,
                 each->strides);
}

/** The elements behind each result, one result after another. */
static const double *in_groups(const GpuArray *a, const Case *each) {
  unsigned int order[3];
  unsigned int placed = 0;
  for (unsigned int axis = 0; axis < 3; axis++)
    if (axis != each->axes[0] && axis != each->axes[each->axis_count - 1]) order[placed++] = axis;
  memcpy(order + placed, each->axes, each->axis_count * sizeof *order);
  GpuArray *view = no_array();
  OK(GpuArray_transpose(view, a, order));
  return numbers(view);
}

static GpuArray *output(int type, const Case *each) {
  size_t dims[] = {each->dims[0], each->dims[1], each->dims[2]};
  for (unsigned int i = 0; i < each->axis_count; i++) dims[each->axes[i]] = 1;
  return random_array(type, 3, dims, 7);
}

TEST(sums_match_a_loop_on_the_host) {
  for (const Case *each = cases; each < cases + COUNT(cases); each++) {
    GpuArray *a = input(each);
    GpuArray *sums = output(GA_FLOAT, each);
    const size_t length = element_count(a) / element_count(sums);
    const double *values = in_groups(a, each);
    double *expected = host_memory(element_count(sums) * sizeof *expected);
    for (size_t i = 0; i < element_count(a); i++) expected[i / length] += values[i];
    OK(GpuArray_reduce_axes(sums, a, GA_REDUCE_SUM, each->axis_count, each->axes));
    check_numbers(sums, expected, each->name);
  }
}

TEST(maxima_and_their_first_positions_match_a_loop_on_the_host) {
  for (const Case *each = cases; each < cases + COUNT(cases); each++) {
    GpuArray *a = input(each);
    GpuArray *maxima = output(GA_FLOAT, each);
    GpuArray *positions = output(GA_INT, each);
    const size_t length = element_count(a) / element_count(maxima);
    const double *values = in_groups(a, each);
    double *highest = host_memory(element_count(maxima) * sizeof *highest);
    double *where = host_memory(element_count(maxima) * sizeof *where);
    for (size_t i = 0; i < element_count(a); i++) {
      if (values[i] <= highest[i / length]) continue;
      highest[i / length] = values[i];
      where[i / length] = (double)(i % length);
    }
    OK(GpuArray_maxandargmax(maxima, positions, a, each->axis_count, each->axes));
    check_numbers(maxima, highest, each->name);
    check_numbers(positions, where, each->name);
  }
}

TEST(running_sums_match_a_loop_on_the_host) {
  for (const Case *each = cases; each < cases + COUNT(cases); each++) {
    GpuArray *a = input(each);
    const unsigned int axis = each->axes[0];
    const size_t gap = axis == 2 ? 1 : each->dims[2];
    double *expected = numbers(a);
    for (size_t i = 0; i < element_count(a); i++)
      if (i / gap % each->dims[axis] != 0) expected[i] += expected[i - gap];
    const bool in_place = (each - cases) % 2 == 1;
    GpuArray *sums = in_place ? a : random_array(GA_FLOAT, 3, each->dims, 8);
    OK(GpuArray_cumsum(sums, a, axis));
    check_numbers(sums, expected, each->name);
  }
}

TEST(first_nan_is_the_maximum) {
  const float values[] = {1, NAN, INFINITY, NAN, -INFINITY, -INFINITY, -INFINITY, -INFINITY};
  GpuArray *maxima = array_of(GA_FLOAT, SHAPE(2), NULL);
  GpuArray *positions = random_array(GA_INT, SHAPE(2), 9);
  OK(GpuArray_maxandargmax(maxima, positions, array_of(GA_FLOAT, SHAPE(2, 4), values), 1, AXES(1)));
  HOLDS(maxima, NAN, -INFINITY);
  HOLDS(positions, 1, 0);
}

TEST(halves_are_added_as_floats) {
  GpuArray *one = array_of(GA_HALF, 0, NULL, (ga_half_t[]){ga_float2half(1)});
  GpuArray *sum = array_of(GA_HALF, 0, NULL, NULL);
  OK(GpuArray_reduce_axes(sum, strided(one, 0, SHAPE(5000), STEPS(0)), GA_REDUCE_SUM, 1, AXES(0)));
  HOLDS(sum, ga_float2half(5000).h);
}

TEST(no_elements_have_a_sum_but_no_maximum) {
  GpuArray *none = array_of(GA_FLOAT, SHAPE(2, 0), NULL);
  GpuArray *results = random_array(GA_FLOAT, SHAPE(2), 10);
  OK(GpuArray_reduce_axes(results, none, GA_REDUCE_SUM, 1, AXES(1)));
  HOLDS(results, 0, 0);
  FAILS(GpuArray_reduce_axes(results, none, GA_REDUCE_MAX, 1, AXES(1)), GA_VALUE_ERROR, "empty");
  OK(GpuArray_reduce_axes(array_of(GA_FLOAT, SHAPE(0), NULL), none, GA_REDUCE_MAX, 1, AXES(0)));
}

TEST(reduction_checks_axes_shapes_and_types) {
  GpuArray *a = array_of(GA_FLOAT, SHAPE(2, 200), NULL);
  GpuArray *out = array_of(GA_FLOAT, SHAPE(2), NULL);
  GpuArray *bytes = array_of(GA_BYTE, SHAPE(2), NULL);
  FAILS(GpuArray_reduce_axes(out, a, GA_REDUCE_SUM, 1, AXES(2)), GA_VALUE_ERROR, "axis 2");
  FAILS(GpuArray_reduce_axes(out, a, GA_REDUCE_SUM, 2, AXES(1, 1)), GA_VALUE_ERROR, "repeated");
  FAILS(GpuArray_reduce_axes(out, a, GA_REDUCE_SUM, 1, AXES(0)), GA_VALUE_ERROR, "(2,)", "(200,)");
  FAILS(GpuArray_reduce_axes(out, a, 9, 1, AXES(1)), GA_VALUE_ERROR, "9");
  FAILS(GpuArray_reduce_axes(out, a, GA_REDUCE_ARGMIN, 1, AXES(1)), GA_VALUE_ERROR, "integers");
  FAILS(GpuArray_reduce_axes(bytes, a, GA_REDUCE_ARGMIN, 1, AXES(1)), GA_VALUE_ERROR, "199");
  FAILS(GpuArray_reduce_axes(bytes, a, GA_REDUCE_MEAN, 1, AXES(1)), GA_VALUE_ERROR, "ga_byte");
  FAILS(GpuArray_maxandargmax(bytes, bytes, a, 1, AXES(1)), GA_INVALID_ERROR, "ga_byte");
  FAILS(GpuArray_cumsum(out, a, 0), GA_VALUE_ERROR, "(2,)", "(2, 200)");
  FAILS(GpuArray_cumsum(a, a, 2), GA_VALUE_ERROR, "axis 2");
}

static void free_reduction(void *reduction) { GpuReduction_free(reduction); }

TEST(callers_own_reduction_has_a_struct_for_its_total) {
  static gpuarray_type sums = {"sums", 8, 4, 0};
  const gpuelemwise_arg args[] = {{"x", GA_FLOAT, GE_READ},
                                  {"scale", GA_FLOAT, GE_SCALAR},
                                  {"dot", GA_FLOAT, GE_WRITE},
                                  {"a", GA_FLOAT, GE_READ},
                                  {"places", GA_INT, GE_WRITE}};
  gpureduction_source *source = SIZED(
      gpureduction_source, .args = args, .arg_count = COUNT(args),
      .total_type = gpuarray_register_type(&sums, NULL),
      .preamble =
          "typedef struct { int places; float dot; } sums;\n"
          "WITHIN_KERNEL sums of(float dot, int places) { sums s = {places, dot}; return s; }",
      .map = "of(x * a, (int)ga_position)", .combine = "of(a.dot + b.dot, a.places + b.places)",
      .identity = "of(0, 0)", .finish = "dot = scale * a.dot / ga_count; places = a.places");
  GpuReduction *reduction = NULL;
  OK(GpuReduction_build(&reduction, context, source));
  defer(free_reduction, reduction);
  GpuArray *x = array_of(GA_FLOAT, SHAPE(2, 1), (float[]){1, 3});
  GpuArray *weights = array_of(GA_FLOAT, SHAPE(4), (float[]){1, 2, 3, 4});
  GpuArray *dot = array_of(GA_FLOAT, SHAPE(2), NULL);
  GpuArray *places = array_of(GA_INT, SHAPE(2), NULL);
  OK(GpuReduction_call(reduction, ARGS(x, &(float){2}, dot, weights, places), 1, AXES(1)));
  HOLDS(dot, 5, 15);
  HOLDS(places, 6, 6);

  source->combine = "missing";
  FAILS(GpuReduction_build(&reduction, context, source), GA_IMPL_ERROR, "missing");
  source->identity = NULL;
  FAILS(GpuReduction_build(&reduction, context, source), GA_VALUE_ERROR, "identity is NULL");
  source->arg_count = 2;
  FAILS(GpuReduction_build(&reduction, context, source), GA_VALUE_ERROR, "write");
}
