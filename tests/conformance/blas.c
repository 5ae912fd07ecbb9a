/** @file BLAS against loops on the host. The values are small integers, so every sum is exact. */
#include "harness/harness.h"

#include <pthread.h>

static const int types[] = {GA_HALF, GA_FLOAT, GA_DOUBLE};

/** Calls the member of a family of functions that suits the type. */
#define BLAS(type, name, ...)                                                                      \
  ((type) == GA_HALF    ? gpublas_h##name(__VA_ARGS__)                                             \
   : (type) == GA_FLOAT ? gpublas_s##name(__VA_ARGS__)                                             \
                        : gpublas_d##name(__VA_ARGS__))
#define FOR_EACH_TYPE(type)                                                                        \
  for (int t = 0, type; t < 2 + has_double() && ((type) = types[t], true); t++)
/** A CPU is slow to build CLBlast's routines, and pygpu's suite runs those for doubles there. */
#define FOR_EACH_COSTLY_TYPE(type) FOR_EACH_TYPE(type) if ((type) != GA_DOUBLE || !on_cpu())
#define FOR_EACH_BIT(name)                                                                         \
  for (int name = 0; name < 2; name++) // NOLINT(bugprone-macro-parentheses)

static bool has_double(void) { return property(GA_DEVICE_DOUBLE_PRECISION) != 0; }

/** A buffer, and what it should hold. */
typedef struct {
  int type;
  size_t count;
  double *model;
  gpudata *buffer;
} Store;

/** For zero, NaN, and normal values that a half holds exactly. */
static uint16_t half_bits(double value) {
  if (value == 0 || isnan(value)) return value == 0 ? 0 : 0x7e00;
  int exponent = 0;
  const int fraction = (int)(frexp(fabs(value), &exponent) * 2048) - 1024;
  return (uint16_t)((value < 0) << 15 | (exponent + 14) << 10 | fraction);
}

static double half_value(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  if (exponent == 31) return NAN;
  return ldexp((bits & 1023) + (exponent ? 1024 : 0), exponent - 25) * (bits >> 15 ? -1 : 1);
}

static void send(const Store *s) {
  const size_t bytes = s->count * gpuarray_get_elsize(s->type);
  void *raw = host_memory(bytes);
  for (size_t i = 0; i < s->count; i++) {
    if (s->type == GA_HALF) ((uint16_t *)raw)[i] = half_bits(s->model[i]);
    if (s->type == GA_FLOAT) ((float *)raw)[i] = (float)s->model[i];
    if (s->type == GA_DOUBLE) ((double *)raw)[i] = s->model[i];
  }
  OK(gpudata_write(s->buffer, 0, raw, bytes));
}

static Store *store(int type, size_t count) {
  static uint64_t random = 1;
  Store *s = host_memory(sizeof *s);
  *s = (Store){type, count, host_memory(count * sizeof(double)),
               buffer_in(context, count * gpuarray_get_elsize(type), NULL, 0)};
  for (size_t i = 0; i < count; i++) s->model[i] = (double)(next_random(&random) % 5) - 2;
  send(s);
  return s;
}

static Store *filled(Store *s, double value) {
  for (size_t i = 0; i < s->count; i++) s->model[i] = value;
  send(s);
  return s;
}

/** Compares the whole buffer, so that a write between or beside the elements shows. */
#define EXPECT(s, ...) expect(s, format(__VA_ARGS__))
static void expect(const Store *s, const char *what) {
  const void *raw = contents(s->buffer);
  for (size_t i = 0; i < s->count; i++) {
    const double got = s->type == GA_HALF    ? half_value(((const uint16_t *)raw)[i])
                       : s->type == GA_FLOAT ? ((const float *)raw)[i]
                                             : ((const double *)raw)[i];
    CHECK(got == s->model[i] || (isnan(got) && isnan(s->model[i])),
          "%s of %s: element %zu is %g, and should be %g", what,
          gpuarray_get_type(s->type)->cluda_name, i, got, s->model[i]);
  }
}

typedef struct {
  Store *store;
  ssize_t start, down, across;
} View;

static double *at(View v, size_t row, size_t column) {
  return &v.store->model[v.start + (ssize_t)row * v.down + (ssize_t)column * v.across];
}

static View turned(View v) { return (View){v.store, v.start, v.across, v.down}; }
static View moved(View v, ssize_t by) { return (View){v.store, v.start + by, v.down, v.across}; }

static View matrix(Store *s, size_t offset, size_t ld, int order, int transposed) {
  const View rows = {s, (ssize_t)offset, (ssize_t)ld, 1};
  return (order == cb_row) == !transposed ? rows : turned(rows);
}

static View vector(Store *s, size_t offset, size_t size, int inc) {
  return (View){s, (ssize_t)offset - (inc < 0 ? ((ssize_t)size - 1) * inc : 0), inc, 0};
}

/** Reads all the inputs before it writes. */
static void multiply(size_t m, size_t n, size_t k, double alpha, View a, View b, double beta,
                     View c) {
  double *sums = host_memory(m * n * sizeof *sums);
  for (size_t i = 0; i < m * n; i++)
    for (size_t l = 0; l < k && alpha != 0; l++) sums[i] += *at(a, i / n, l) * *at(b, l, i % n);
  for (size_t i = 0; i < m * n; i++) {
    double *out = at(c, i / n, i % n);
    *out = alpha * sums[i] + (beta == 0 ? 0 : beta * *out);
  }
}

TEST(dot_takes_offsets_and_increments) {
  const size_t cases[][3] = {{1, 1, 1}, {700, 1, 1}, {333, 3, 2}, {0, 1, 1}};
  FOR_EACH_COSTLY_TYPE(type) for (size_t i = 0; i < COUNT(cases); i++) {
    const size_t n = cases[i][0], incx = cases[i][1], incy = cases[i][2];
    Store *x = store(type, 1100), *y = store(type, 800), *z = filled(store(type, 5), NAN);
    OK(BLAS(type, dot, n, x->buffer, 3, incx, y->buffer, 1, incy, z->buffer, 2));
    multiply(1, 1, n, 1, turned(vector(x, 3, n, (int)incx)), vector(y, 1, n, (int)incy), 0,
             vector(z, 2, 1, 1));
    EXPECT(z, "a dot of %zu", n);
  }
}

TEST(halves_are_added_up_as_floats) {
  enum { K = 6000, N = 8 };
  Store *ones = filled(store(GA_HALF, K * N), 1), *c = store(GA_HALF, N * N);
  OK(gpublas_hgemm(cb_row, cb_no_trans, cb_no_trans, N, N, K, 1, ones->buffer, 0, K, ones->buffer,
                   0, N, 0, c->buffer, 0, N));
  OK(gpublas_hdot(K, ones->buffer, 0, 1, ones->buffer, 0, 1, c->buffer, 0));
  for (size_t i = 0; i < c->count; i++) c->model[i] = K;
  EXPECT(c, "a sum past 2048");
}

static void check_gemv(int type, int order, int trans, int incx, int incy, float beta) {
  enum { M = 37, N = 21, LD = 40 };
  const size_t rows = trans ? N : M, columns = trans ? M : N;
  Store *a = store(type, LD * LD), *x = store(type, 3 * LD), *y = store(type, 3 * LD);
  if (beta == 0) filled(y, NAN);
  OK(BLAS(type, gemv, order, trans, M, N, 2, a->buffer, 5, LD, x->buffer, 1, incx, beta, y->buffer,
          2, incy));
  multiply(rows, 1, columns, 2, matrix(a, 5, LD, order, trans), vector(x, 1, columns, incx), beta,
           vector(y, 2, rows, incy));
  EXPECT(y, "gemv (order %d, transpose %d, increments %d and %d, beta %g)", order, trans, incx,
         incy, beta);
}

TEST(gemv_takes_both_orders_and_ignores_the_output_if_beta_is_zero) {
  FOR_EACH_COSTLY_TYPE(type) FOR_EACH_BIT(order) FOR_EACH_BIT(trans) {
    check_gemv(type, order, trans, 1, 1, 0);
    check_gemv(type, order, trans, 2, 3, -1);
  }
  check_gemv(GA_FLOAT, cb_row, cb_conj_trans, 1, 2, 0);
}

TEST(gemv_takes_increments_that_are_negative_or_zero) {
  check_gemv(GA_FLOAT, cb_row, cb_no_trans, -2, -1, 3);
  check_gemv(GA_FLOAT, cb_row, cb_no_trans, 0, 1, 3);
}

TEST(ger_adds_an_outer_product) {
  enum { M = 19, N = 26, LD = 29 };
  const int incs[][2] = {{1, 1}, {2, 3}, {-2, 1}};
  FOR_EACH_COSTLY_TYPE(type) FOR_EACH_BIT(order) for (size_t i = 0; i < COUNT(incs); i++) {
    Store *a = store(type, LD * LD), *x = store(type, 3 * LD), *y = store(type, 3 * LD);
    OK(BLAS(type, ger, order, M, N, -3, x->buffer, 1, incs[i][0], y->buffer, 2, incs[i][1],
            a->buffer, 3, LD));
    multiply(M, N, 1, -3, vector(x, 1, M, incs[i][0]), turned(vector(y, 2, N, incs[i][1])), 1,
             matrix(a, 3, LD, order, 0));
    EXPECT(a, "ger (order %d, increment %d)", order, incs[i][0]);
  }
}

static void check_gemm(int type, int order, int ta, int tb, size_t m, size_t n, size_t k,
                       float alpha, float beta) {
  enum { LD = 75 };
  Store *a = store(type, LD * LD), *b = store(type, LD * LD), *c = store(type, LD * LD);
  if (alpha == 0) filled(a, NAN);
  if (beta == 0) filled(c, NAN);
  OK(BLAS(type, gemm, order, ta, tb, m, n, k, alpha, a->buffer, 1, LD, b->buffer, 2, LD - 1, beta,
          c->buffer, 3, LD - 2));
  multiply(m, n, k, alpha, matrix(a, 1, LD, order, ta), matrix(b, 2, LD - 1, order, tb), beta,
           matrix(c, 3, LD - 2, order, 0));
  EXPECT(c, "gemm (order %d, transposes %d and %d, %zu x %zu x %zu, alpha %g, beta %g)", order, ta,
         tb, m, n, k, alpha, beta);
}

TEST(gemm_takes_both_orders_and_transposes) {
  FOR_EACH_COSTLY_TYPE(type)
  FOR_EACH_BIT(order)
  FOR_EACH_BIT(ta) FOR_EACH_BIT(tb) check_gemm(type, order, ta, tb, 70, 53, 35, 2, ta ? -1 : 0);
}

TEST(gemm_takes_sizes_of_zero_and_one) {
  const size_t sizes[] = {0, 1, 9};
  FOR_EACH_BIT(order)
  FOR_EACH_BIT(beta)
  for (size_t i = 0; i < 27; i++)
    check_gemm(GA_FLOAT, order, 0, 0, sizes[i % 3], sizes[i / 3 % 3], sizes[i / 9], 1, (float)beta);
  check_gemm(GA_FLOAT, cb_row, 0, 0, 9, 9, 0, 1, -2);
}

TEST(an_alpha_of_zero_ignores_the_inputs) {
  FOR_EACH_BIT(beta) check_gemm(GA_FLOAT, cb_row, 0, 0, 9, 10, 11, 0, (float)beta * 2);
}

/** Libraries change their method with the size. With b the identity, the result is a. */
TEST(large_gemm_ignores_the_output_if_beta_is_zero) {
  enum { N = 1030 };
  Store *a = store(GA_FLOAT, N * N), *b = store(GA_FLOAT, N * N),
        *c = filled(store(GA_FLOAT, N * N), NAN);
  for (size_t i = 0; i < b->count; i++) b->model[i] = i % (N + 1) == 0;
  send(b);
  OK(gpublas_sgemm(cb_row, cb_no_trans, cb_no_trans, N, N, N, 1, a->buffer, 0, N, b->buffer, 0, N,
                   0, c->buffer, 0, N));
  c->model = a->model;
  EXPECT(c, "a large gemm");
}

TEST(an_output_may_be_an_input) {
  enum { N = 40 };
  Store *s = store(GA_FLOAT, N * N);
  const View v = matrix(s, 0, N, cb_row, 0);
  OK(gpublas_sgemm(cb_row, cb_no_trans, cb_trans, N, N, N, 1, s->buffer, 0, N, s->buffer, 0, N, 2,
                   s->buffer, 0, N));
  multiply(N, N, N, 1, v, turned(v), 2, v);
  EXPECT(s, "gemm in place");
}

static void check_gemm3d(int type, int order, size_t count, size_t size, const int *signs) {
  const size_t m = size + 2, n = size + 1, k = size, ld = size + 3, step = ld * ld + 1;
  Store *s[3];
  size_t first[3];
  ssize_t stride[3];
  for (size_t i = 0; i < 3; i++) {
    s[i] = store(type, count * step + 1);
    first[i] = 1 + (signs[i] < 0 ? (count - 1) * step : 0);
    stride[i] = signs[i] * (ssize_t)step;
  }
  OK(BLAS(type, gemm3D, order, cb_trans, cb_no_trans, m, n, k, 2, s[0]->buffer, first[0], ld,
          stride[0], s[1]->buffer, first[1], ld, stride[1], -1, s[2]->buffer, first[2], ld,
          stride[2], count, 0));
  for (ssize_t i = 0; i < (ssize_t)count; i++)
    multiply(m, n, k, 2, moved(matrix(s[0], first[0], ld, order, 1), i * stride[0]),
             moved(matrix(s[1], first[1], ld, order, 0), i * stride[1]), -1,
             moved(matrix(s[2], first[2], ld, order, 0), i * stride[2]));
  EXPECT(s[2], "gemm3D (order %d, size %zu, directions %d, %d, %d)", order, size, signs[0],
         signs[1], signs[2]);
}

TEST(gemm3d_takes_strides_of_any_sign) {
  const int signs[][3] = {{1, 1, 1}, {0, 1, 1}, {1, -1, 1}, {-1, 0, -1}};
  for (size_t i = 0; i < COUNT(signs); i++)
    FOR_EACH_TYPE(type) FOR_EACH_BIT(order) check_gemm3d(type, order, 5, 17, signs[i]);
  check_gemm3d(GA_FLOAT, cb_row, 70000, 2, signs[0]);
  check_gemm3d(GA_FLOAT, cb_row, 2, 256, signs[2]);
}

enum { ENTRIES = 7, LIST_M = 12, LIST_N = 9, LIST_K = 16, LIST_LD = 16, SLOT = 272 };

/** Where the entries of a list lie. */
typedef enum { IN_ONE_BUFFER, UNALIGNED, IN_MANY_BUFFERS, REPEATED, OVERLAPPING } Spread;

typedef struct {
  Store *stores[ENTRIES];
  gpudata *buffers[ENTRIES];
  size_t offsets[ENTRIES];
} List;

static List *list_of(int type, Spread spread) {
  List *list = host_memory(sizeof *list);
  for (size_t i = 0; i < ENTRIES; i++) {
    const size_t slot = i * 3 % (spread == REPEATED ? 2 : ENTRIES);
    list->stores[i] =
        i == 0 || spread == IN_MANY_BUFFERS ? store(type, ENTRIES * SLOT) : list->stores[0];
    list->buffers[i] = list->stores[i]->buffer;
    list->offsets[i] = slot * (spread == OVERLAPPING ? 8 : SLOT) + (spread == UNALIGNED ? i : 0);
  }
  return list;
}

#define PLACES(list) (list)->buffers, (list)->offsets
#define ENTRY(list, i) (list)->stores[i], (list)->offsets[i]

static void check_lists(int type, int order, int trans, Spread spread) {
  const size_t m = LIST_M, n = LIST_N, k = LIST_K, ld = LIST_LD;
  List *a = list_of(type, spread), *b = list_of(type, spread), *c = list_of(type, spread);
  OK(BLAS(type, gemmBatch, order, trans, cb_no_trans, m, n, k, 2, PLACES(a), ld, PLACES(b), ld, -1,
          PLACES(c), ld, ENTRIES, 0));
  for (size_t i = 0; i < ENTRIES; i++)
    multiply(m, n, k, 2, matrix(ENTRY(a, i), ld, order, trans), matrix(ENTRY(b, i), ld, order, 0),
             -1, matrix(ENTRY(c, i), ld, order, 0));
  OK(BLAS(type, gemvBatch, order, trans, order == cb_row ? k : m, order == cb_row ? m : k, 1,
          PLACES(a), ld, PLACES(b), 2, 1, PLACES(c), 3, ENTRIES, 0));
  for (size_t i = 0; i < ENTRIES; i++)
    multiply(m, 1, k, 1, matrix(ENTRY(a, i), ld, order, trans), vector(ENTRY(b, i), k, 2), 1,
             vector(ENTRY(c, i), m, 3));
  OK(BLAS(type, gerBatch, order, m, n, 3, PLACES(a), 2, PLACES(b), 1, PLACES(c), ld, ENTRIES, 0));
  for (size_t i = 0; i < ENTRIES; i++)
    multiply(m, n, 1, 3, vector(ENTRY(a, i), m, 2), turned(vector(ENTRY(b, i), n, 1)), 1,
             matrix(ENTRY(c, i), ld, order, 0));
  for (size_t i = 0; i < ENTRIES; i++)
    EXPECT(c->stores[i], "lists (order %d, transpose %d, spread %d)", order, trans, spread);
}

TEST(lists_run_as_if_one_entry_after_another) {
  FOR_EACH_TYPE(type)
  FOR_EACH_BIT(order)
  FOR_EACH_BIT(trans)
  for (Spread spread = IN_ONE_BUFFER; spread <= OVERLAPPING; spread++)
    check_lists(type, order, trans, spread);
}

TEST(an_entry_may_read_what_an_earlier_one_wrote) {
  enum { N = 4 };
  Store *s = store(GA_FLOAT, 4 * N * N);
  gpudata *buffers[] = {s->buffer, s->buffer};
  OK(gpublas_sgemmBatch(cb_row, cb_no_trans, cb_no_trans, N, N, N, 1, buffers, SIZES(0, 32), N,
                        buffers, SIZES(16, 16), N, 0, buffers, SIZES(32, 48), N, 2, 0));
  const View v = matrix(s, 0, N, cb_row, 0);
  multiply(N, N, N, 1, v, moved(v, 16), 0, moved(v, 32));
  multiply(N, N, N, 1, moved(v, 32), moved(v, 16), 0, moved(v, 48));
  EXPECT(s, "a chain");
}

static void clear_array(void *array) { GpuArray_clear(array); }

/** The last `rank` of three axes: matrices `next` elements apart, their rows, and their columns. */
static GpuArray *array_of(View v, ssize_t next, unsigned rank, const size_t *shape) {
  const ssize_t size = (ssize_t)gpuarray_get_elsize(v.store->type);
  const ssize_t strides[] = {next * size, v.down * size, v.across * size};
  GpuArray *array = defer(clear_array, host_memory(sizeof *array));
  OK(GpuArray_fromdata(array, v.store->buffer, v.start * size, v.store->type, rank, shape,
                       strides + (rank < 3), 1));
  return array;
}

enum { SIDE = 24, AREA = 6 * SIDE * SIDE, LAYOUTS = 4 };

/** In C's order, in Fortran's, with gaps both ways, and backwards. */
static View laid_out(size_t layout) {
  const ssize_t views[LAYOUTS][3] = {
      {1, SIDE, 1}, {0, 1, SIDE}, {2, 2 * SIDE, 2}, {SIDE * SIDE, -SIDE, -1}};
  return (View){store(GA_FLOAT, 3 * AREA), views[layout][0], views[layout][1], views[layout][2]};
}

TEST(arrays_may_have_any_strides_even_with_nocopy) {
  const size_t m = 20, n = 11, k = 17;
  for (size_t i = 0; i < LAYOUTS * LAYOUTS; i++) FOR_EACH_BIT(nocopy) {
      const View a = laid_out(i % LAYOUTS), b = laid_out(i / LAYOUTS),
                 c = laid_out((i + i / LAYOUTS) % LAYOUTS);
      OK(GpuArray_rgemm(cb_no_trans, cb_trans, 2, array_of(a, 0, 2, SIZES(m, k)),
                        array_of(turned(b), 0, 2, SIZES(n, k)), -1, array_of(c, 0, 2, SIZES(m, n)),
                        nocopy));
      multiply(m, n, k, 2, a, b, -1, c);
      OK(GpuArray_rgemmBatch_3d(
          cb_trans, cb_no_trans, 1, array_of(turned(a), AREA, 3, SIZES(3, k, m)),
          array_of(b, 0, 3, SIZES(3, k, n)), 1, array_of(c, AREA, 3, SIZES(3, m, n)), nocopy));
      for (ssize_t l = 0; l < 3; l++)
        multiply(m, n, k, 1, moved(a, l * AREA), b, 1, moved(c, l * AREA));
      OK(GpuArray_rger(3, array_of(a, 0, 1, &m), array_of(b, 0, 1, &n),
                       array_of(c, 0, 2, SIZES(m, n)), nocopy));
      multiply(m, n, 1, 3, a, turned(b), 1, c);
      EXPECT(c.store, "arrays (layouts %zu, nocopy %d)", i, nocopy);
    }
}

TEST(arrays_give_gemv_and_dot) {
  const size_t m = 20, k = 17;
  for (size_t layout = 0; layout < LAYOUTS; layout++) {
    const View a = laid_out(layout), x = laid_out(1), y = laid_out(1);
    OK(GpuArray_rgemv(cb_trans, 2, array_of(turned(a), 0, 2, SIZES(k, m)), array_of(x, 0, 1, &k), 3,
                      array_of(y, 0, 1, &m), 1));
    multiply(m, 1, k, 2, a, x, 3, y);
    OK(GpuArray_rdot(array_of(a, 0, 1, &k), array_of(x, 0, 1, &k),
                     array_of(moved(y, 30), 0, 0, NULL), 1));
    multiply(1, 1, k, 1, turned(a), x, 0, moved(y, 30));
    EXPECT(y.store, "arrays (layout %zu)", layout);
  }
}

TEST(arrays_that_do_not_suit_are_refused) {
  const View in = laid_out(0), out = laid_out(0);
  GpuArray *a = array_of(in, 0, 2, SIZES(3, 4)), *x = array_of(in, 0, 1, SIZES(4));
  GpuArray *c = array_of(out, 0, 2, SIZES(3, 3)), *z = array_of(out, 0, 0, NULL);
  FAILS(GpuArray_rgemm(cb_no_trans, cb_no_trans, 1, a, a, 0, c, 0), GA_VALUE_ERROR,
        "A of shape (3, 4)", "do not multiply");
  FAILS(GpuArray_rgemm(cb_trans, cb_no_trans, 1, a, a, 0, c, 0), GA_VALUE_ERROR,
        "C of shape (3, 3)", "transpose of A");
  FAILS(GpuArray_rgemv(cb_no_trans, 1, a, a, 0, x, 0), GA_VALUE_ERROR, "X has the shape (3, 4)");
  FAILS(GpuArray_rdot(x, NULL, z, 0), GA_VALUE_ERROR, "Y is NULL");
  FAILS(GpuArray_rgemm(cb_no_trans, cb_no_trans, 1, c, c, 0, c, 1), GA_COPY_ERROR, "nocopy");
  GpuArray other = *x;
  other.offset = 2;
  FAILS(GpuArray_rdot(x, &other, z, 1), GA_COPY_ERROR, "Y is not aligned");
  other.typecode = GA_HALF;
  FAILS(GpuArray_rdot(x, &other, z, 0), GA_VALUE_ERROR, "Y is ga_half", "one type");
  other.typecode = GA_INT;
  FAILS(GpuArray_rdot(&other, x, z, 0), GA_INVALID_ERROR, "X is ga_int");
  z->flags &= ~GA_WRITEABLE;
  FAILS(GpuArray_rdot(x, x, z, 0), GA_VALUE_ERROR, "Z is read-only");
  EXPECT(out.store, "a refused call");
}

TEST(buffers_that_do_not_suit_are_refused) {
  Store *out = store(GA_FLOAT, 16);
  gpudata *a = store(GA_FLOAT, 16)->buffer, *c = out->buffer;
  FAILS(gpublas_sdot(16, a, 0, 1, a, 1, 1, c, 0), GA_VALUE_ERROR, "Y is out of bounds", "64 bytes");
  FAILS(gpublas_sdot(1, a, 0, 1, a, 0, 1, c, 16), GA_VALUE_ERROR, "Z is out of bounds");
  FAILS(gpublas_sdot(2, a, SIZE_MAX, 1, a, 0, 1, c, 0), GA_VALUE_ERROR, "X reaches further");
  FAILS(gpublas_sdot(2, a, 0, SIZE_MAX / 4 + 2, a, 0, 1, c, 0), GA_VALUE_ERROR,
        "X reaches further");
  FAILS(gpublas_sdot(1, NULL, 0, 1, a, 0, 1, c, 0), GA_VALUE_ERROR, "X is NULL");
  FAILS(gpublas_sger(cb_row, 2, 4, 1, a, 0, 1, a, 0, 1, c, 0, 3), GA_VALUE_ERROR,
        "leading dimension of A is 3", "at least 4");
  FAILS(gpublas_sger(7, 2, 2, 1, a, 0, 1, a, 0, 1, c, 0, 2), GA_VALUE_ERROR, "7 is not a cb_order");
  FAILS(gpublas_sgemv(cb_row, 3, 2, 2, 1, a, 0, 2, a, 0, 1, 0, c, 0, 1), GA_VALUE_ERROR,
        "3 is not a cb_transpose");
  FAILS(gpublas_sgemv(cb_row, cb_trans, 2, 2, 1, a, 0, 2, a, 0, 1, 0, c, 0, 0), GA_VALUE_ERROR,
        "strides of Y", "overlap");
  FAILS(gpublas_sdot(1, a, 0, 1, a, 0, 1, buffer_in(context, 4, NULL, GA_BUFFER_READ_ONLY), 0),
        GA_READONLY_ERROR, "BLAS");
  FAILS(gpublas_sdot(1, buffer_in(context, 4, NULL, GA_BUFFER_WRITE_ONLY), 0, 1, a, 0, 1, c, 0),
        GA_WRITEONLY_ERROR, "BLAS");
  gpudata *foreign = buffer_in(new_context(device_id), 64, NULL, 0);
  FAILS(gpublas_sdot(1, a, 0, 1, foreign, 0, 1, c, 0), GA_VALUE_ERROR,
        "Y belongs to another context");
  CONTAINS(gpublas_error(context), "another context");

  gpudata *inputs[] = {a, a}, *outputs[] = {c, c}, *mixed[] = {a, foreign}, *gap[] = {a, NULL};
  size_t *starts = SIZES(0, 0);
  FAILS(gpublas_sgerBatch(cb_row, 2, 2, 1, inputs, starts, 1, inputs, starts, 1, outputs,
                          SIZES(0, 13), 2, 2, 0),
        GA_VALUE_ERROR, "A[1]", "offset 13");
  FAILS(gpublas_sgerBatch(cb_row, 2, 2, 1, mixed, starts, 1, inputs, starts, 1, outputs, starts, 2,
                          2, 0),
        GA_VALUE_ERROR, "X[1] belongs to another context");
  FAILS(gpublas_sgerBatch(cb_row, 2, 2, 1, inputs, starts, 1, gap, starts, 1, outputs, starts, 2, 2,
                          0),
        GA_VALUE_ERROR, "Y[1] is NULL");
  FAILS(gpublas_sgerBatch(cb_row, 2, 2, 1, inputs, starts, 1, inputs, starts, 1, outputs, starts, 2,
                          2, 1),
        GA_INVALID_ERROR, "flags");
  OK(gpublas_sgerBatch(cb_row, 2, 2, 1, NULL, NULL, 1, NULL, NULL, 1, NULL, NULL, 2, 0, 0));
  EXPECT(out, "a refused call");
}

static int square_first(gpudata *in, gpudata *out) {
  return gpublas_sdot(1, in, 0, 1, in, 0, 1, out, 0);
}

static float first_float(gpudata *buffer) { return *(float *)contents(buffer); }

TEST(products_are_ordered_with_other_streams) {
  const float three = 3;
  gpudata *source = buffer_of(&three, 4), *x = zeros(4), *z = zeros(4), *copy = zeros(4);
  OK(square_first(x, z));
  const gpuorder *slow = ORDER(.stream = new_stream()), *other = ORDER(.stream = new_stream());
  blend_after(A_WHILE, zeros(4), zeros(4), slow);
  OK(gpudata_move_async(x, 0, source, 0, 4, slow));
  OK(square_first(x, z));
  OK(gpudata_memset_async(x, 0, 4, 0, other));
  OK(gpudata_move_async(copy, 0, z, 0, 4, ORDER(.stream = new_stream())));
  assert_true(first_float(copy) == 9);
}

TEST(products_cannot_be_recorded) {
  gpudata *x = zeros(4), *z = zeros(4);
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  const int codes[] = {square_first(x, z), gpublas_hdot(1, x, 0, 1, x, 0, 1, z, 0)};
  gpugraph_release(graph);
  FOR_EACH_BIT(i) FAILS(codes[i], GA_INVALID_ERROR, "recording a graph", "BLAS");
}

static void *square_and_tear_down(void *buffers) {
  gpudata **pair = buffers;
  for (int round = 0; round < 10; round++) {
    if (square_first(pair[0], pair[1]) != GA_NO_ERROR) return NULL;
    gpublas_teardown(context);
  }
  return pair[1];
}

TEST(threads_share_a_context_and_may_tear_the_library_down) {
  OK(gpublas_setup(context));
  pthread_t threads[3];
  gpudata *pairs[3][2];
  void *results[3];
  for (size_t i = 0; i < 3; i++) {
    pairs[i][0] = buffer_of(&(float){(float)i + 2}, 4);
    pairs[i][1] = zeros(4);
  }
  for (size_t i = 0; i < 3; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, square_and_tear_down, pairs[i]), 0);
  for (size_t i = 0; i < 3; i++) pthread_join(threads[i], &results[i]);
  for (size_t i = 0; i < 3; i++)
    assert_true(results[i] && first_float(results[i]) == (float)((i + 2) * (i + 2)));
}

TEST(products_work_again_after_a_reset) {
  gpudata *x = zeros(4), *z = zeros(4);
  OK(square_first(x, z));
  OK(gpudevice_reset(device));
  FAILS(square_first(x, z), GA_INVALID_ERROR, "reset");
  FAILS(gpublas_setup(context), GA_INVALID_ERROR, "reset");
  gpublas_teardown(context);
  close_context();
  OK(gpucontext_open(&context, device_id));
  z = zeros(4);
  OK(square_first(buffer_of(&(float){5}, 4), z));
  assert_true(first_float(z) == 25);
}

CHILD(lacks_the_library_and_doubles) {
  const char *package = on_cuda() ? "nvidia-cublas" : "libclblast1";
  FAILS(gpublas_setup(context), GA_LOAD_ERROR, package, "absent.so");
  FAILS(square_first(zeros(4), zeros(4)), GA_LOAD_ERROR, package);
  if (!on_cuda())
    FAILS(gpublas_ddot(1, zeros(8), 0, 1, zeros(8), 0, 1, zeros(8), 0), GA_DEVSUP_ERROR,
          "does not support double precision");
}

TEST(what_is_missing_is_named) {
  skip_unless(on_cuda() || on_opencl(), "the device has no vendor's library to miss");
  RUN_CHILD("lacks_the_library_and_doubles", "GPUARRAY_CUBLAS=absent.so",
            "GPUARRAY_CLBLAST=absent.so", "GPUARRAY_OPENCL_NO_DOUBLE=1");
}
