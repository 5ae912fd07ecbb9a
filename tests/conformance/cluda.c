/** @file The portable dialect. */
#include "harness/harness.h"

#include <float.h>

enum { HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

/** The value of a half by the standard's formula, which gives 65536 for infinity's bits. */
static double half_value(unsigned int bits) {
  const int exponent = (int)(bits >> 10) & 31;
  const double size = ldexp((bits & 1023) + (exponent ? 1024 : 0), (exponent ? exponent : 1) - 25);
  return bits & HALF_SIGN ? -size : size;
}

typedef struct {
  size_t count;
  float *in;
  uint16_t *out;
} Roundings;

static void add_rounding(Roundings *cases, float in, unsigned int out) {
  for (int negative = 0; negative < 2; negative++, cases->count++) {
    cases->in[cases->count] = negative ? -in : in;
    cases->out[cases->count] = out | (negative ? HALF_SIGN : 0);
  }
}

/** Every half, every tie between two, and the floats on both sides of each tie. NaN comes last. */
static Roundings roundings(void) {
  Roundings cases = {0, host_memory(MIB), host_memory(MIB)};
  for (unsigned int half = 0; half < HALF_INFINITY; half++) {
    const float tie = (float)((half_value(half) + half_value(half + 1)) / 2);
    add_rounding(&cases, (float)half_value(half), half);
    add_rounding(&cases, nextafterf(tie, 0), half);
    add_rounding(&cases, tie, half + half % 2);
    add_rounding(&cases, nextafterf(tie, INFINITY), half + 1);
  }
  add_rounding(&cases, FLT_TRUE_MIN, 0);
  add_rounding(&cases, 1e-20F, 0);
  add_rounding(&cases, 65536, HALF_INFINITY);
  add_rounding(&cases, FLT_MAX, HALF_INFINITY);
  add_rounding(&cases, INFINITY, HALF_INFINITY);
  cases.in[cases.count++] = NAN;
  return cases;
}

static void check_roundings(Roundings cases, const uint16_t *got) {
  for (size_t i = 0; i + 1 < cases.count; i++)
    CHECK(got[i] == cases.out[i], "%a gave %#x, not %#x", cases.in[i], got[i], cases.out[i]);
  assert_true((got[cases.count - 1] & ~HALF_SIGN) > HALF_INFINITY);
}

HOST_TEST(host_rounds_to_the_nearest_even_half) {
  const Roundings cases = roundings();
  uint16_t *got = host_memory(cases.count * sizeof *got);
  for (size_t i = 0; i < cases.count; i++) got[i] = ga_float2half(cases.in[i]).h;
  check_roundings(cases, got);
}

static GpuKernel *dialect(const char *name) { return kernel_of(build_file("dialect.cl"), name); }

TEST(device_rounds_to_the_nearest_even_half) {
  const Roundings cases = roundings();
  gpudata *out = zeros(cases.count * 2);
  run(dialect("to_half"), cases.count,
      ARGS(SIZE(cases.count), buffer_of(cases.in, cases.count * 4), out));
  check_roundings(cases, contents(out));
}

TEST(device_widens_every_half_exactly) {
  const size_t count = 64 * KIB;
  uint16_t *halves = host_memory(count * 2);
  for (size_t i = 0; i < count; i++) halves[i] = i;
  gpudata *out = zeros(count * 4);
  run(dialect("from_half"), count, ARGS(SIZE(count), buffer_of(halves, count * 2), out));
  const float *got = contents(out);
  for (unsigned int i = 0; i < count; i++) {
    const unsigned int size = i & ~HALF_SIGN;
    const double exact = half_value(i) * (size == HALF_INFINITY ? INFINITY : 1);
    CHECK(size > HALF_INFINITY ? isnan(got[i])
                               : got[i] == exact && !signbit(got[i]) == !signbit(exact),
          "%#x gave %a", i, got[i]);
  }
}

TEST(division_and_square_root_are_correctly_rounded) {
  enum { N = 4096 };
  float *in = host_memory(N * sizeof *in);
  uint64_t random = 12;
  for (size_t i = 0; i < N; i++) in[i] = (float)next_random(&random) + 1;
  gpudata *out = zeros(N * sizeof *in);
  OK(GpuKernel_call(dialect("rounded"), 1, SIZE(N / 32), SIZE(16), 0,
                    ARGS(buffer_of(in, N * sizeof *in), out)));
  const float *got = contents(out);
  for (size_t i = 0; i < N; i += 2) {
    CHECK(got[i] == in[i] / in[i + 1], "%a / %a gave %a", in[i], in[i + 1], got[i]);
    CHECK(got[i + 1] == sqrtf(in[i]), "the root of %a gave %a", in[i], got[i + 1]);
  }
}

static void skip_without_doubles(void) {
  skip_unless(property(GA_DEVICE_DOUBLE_PRECISION) != 0, "the device has no doubles");
}

TEST(constants_match_the_hosts) {
  skip_without_doubles();
  const double expected[] = {NAN,     INFINITY, HUGE_VAL, HUGE_VALF,  FLT_MAX, M_E,
                             M_LOG2E, M_LOG10E, M_LN2,    M_LN10,     M_PI,    M_PI_2,
                             M_PI_4,  M_1_PI,   M_2_PI,   M_2_SQRTPI, M_SQRT2, M_SQRT1_2};
  gpudata *out = zeros(sizeof expected + sizeof(double));
  OK(call_once(dialect("constants"), ARGS(out)));
  const double *got = contents(out);
  assert_true(isnan(got[0]));
  for (size_t i = 1; i < COUNT(expected); i++)
    CHECK(got[i] == expected[i], "constant %zu is %a, not %a", i, got[i], expected[i]);

  int64_t warp = 0;
  const double on_device = got[COUNT(expected)];
  if (gpudevice_property(device, GA_DEVICE_WARP_SIZE, &warp, NULL) == GA_NO_ERROR)
    assert_int_equal(on_device, warp);
  assert_in_range(on_device, 1, property(GA_DEVICE_MAX_THREADS_PER_BLOCK));
}

TEST(every_scalar_type_keeps_its_width_and_sign) {
  skip_without_doubles();
  const double expected[] = {1,       -100,   200, -30000, 60000, -2e9,   4e9,
                             -0x1p40, 0x1p63, 1.5, 0.1,    -2,    0x1p63, -0x1p41};
  const int types[] = {GA_BOOL,   GA_BYTE, GA_UBYTE, GA_SHORT, GA_USHORT,
                       GA_INT,    GA_UINT, GA_LONG,  GA_ULONG, GA_FLOAT,
                       GA_DOUBLE, GA_HALF, GA_SIZE,  GA_SSIZE, GA_BUFFER};
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_init(k, context, 1, LIST(read_file(data_file("dialect.cl"), NULL)), NULL, "scalars",
                    COUNT(types), types, GA_USE_DOUBLE | GA_USE_HALF | GA_USE_SMALL, NULL));
  gpudata *out = zeros(sizeof expected);
  OK(call_once(k, ARGS(&(uint8_t){1}, &(int8_t){-100}, &(uint8_t){200}, &(int16_t){-30000},
                       &(uint16_t){60000}, &(int32_t){-2000000000}, UINT(4000000000),
                       &(int64_t){-0x1p40}, SIZE(0x1p63), &(float){1.5F}, &(double){0.1},
                       &(ga_half_t){0xc000}, SIZE(0x1p63), &(int64_t){-0x1p41}, out)));
  assert_memory_equal(contents(out), expected, sizeof expected);
}

TEST(threads_know_their_place_in_one_to_three_dimensions) {
  GpuKernel *k = kernel_of(build_file("shapes.cl"), "coordinates");
  const size_t gs[] = {3, 5, 2};
  const size_t ls[] = {4, 2, 3};
  for (unsigned int nd = 1, threads = 1; nd <= 3; nd++) {
    threads *= gs[nd - 1] * ls[nd - 1];
    gpudata *out = zeros(sizeof(uint32_t[12]) * threads);
    OK(GpuKernel_call(k, nd, gs, ls, 0, ARGS(out)));
    const uint32_t *got = contents(out);
    for (uint32_t thread = 0; thread < threads; thread++) {
      for (uint32_t d = 0, rest = thread; d < 3; d++, got += 4) {
        const uint32_t block = d < nd ? ls[d] : 1;
        const uint32_t grid = d < nd ? gs[d] : 1;
        const uint32_t expected[] = {rest % block, block, rest / block % grid, grid};
        assert_memory_equal(got, expected, sizeof expected);
        rest /= block * grid;
      }
    }
  }
}

static void check_reverses(const char *name, uint32_t static_words, uint32_t dynamic_words) {
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), name);
  const size_t words = static_words + dynamic_words;
  const size_t limit = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK);
  if (static_words && words * 4 > limit) static_shared_bytes(k);
  const uint32_t *in = random_bytes(words * 4, 6);
  gpudata *data = buffer_of(in, words * 4);
  const int code = GpuKernel_call(k, 1, SIZE(1), SIZE(32), dynamic_words * sizeof *in,
                                  ARGS(&dynamic_words, data));
  if (words * 4 > limit) {
    const size_t need = attribute(k, GA_KERNEL_SHARED_BYTES) + dynamic_words * sizeof *in;
    FAILS(code, GA_VALUE_ERROR, name, format("%zu", need), format("%zu", limit));
    return;
  }
  OK(code);
  const uint32_t *got = contents(data);
  for (size_t i = 0; i < words; i++) assert_int_equal(got[i], in[words - 1 - i]);
}

TEST(dynamic_shared_memory_works_up_to_the_limit) {
  const uint32_t most = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK) / 4;
  // NVIDIA's OpenCL keeps a few bytes of each block's memory for itself.
  check_reverses("reverse", 0, takes_cuda() ? most : most - 16);
  check_reverses("reverse", 0, 100);
  check_reverses("reverse", 0, most + 1);
}

TEST(static_and_dynamic_shared_memory_count_together) {
  const uint32_t most = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK) / 4;
  skip_unless(most >= 10 * KIB,
              "the kernel's static shared memory alone is too much for the device");
  check_reverses("reverse_both", 10 * KIB, 5 * KIB);
  check_reverses("reverse_both", 10 * KIB, most - 5 * KIB);
}

TEST(dynamic_shared_memory_may_be_empty) {
  skip_unless(takes_cuda(), "OpenCL refuses it, since PoCL would not notice an overrun");
  check_reverses("reverse", 0, 0);
}

enum { BLOCKS = 16, BLOCK = 32, THREADS = BLOCKS * BLOCK };

/** Stores `k` units. The unit of each type fills its width and uses its sign. */
static void store_units(void *to, int typecode, int k) {
  switch (typecode) {
  case GA_INT: *(int32_t *)to = k * -65537; break;
  case GA_UINT: *(uint32_t *)to = k * 8000001U; break;
  case GA_LONG: *(int64_t *)to = k * -0x1C0000001L; break;
  case GA_ULONG: *(uint64_t *)to = k * 0x70000080000001U; break;
  case GA_FLOAT: *(float *)to = (float)k * 1.25F; break;
  case GA_DOUBLE: *(double *)to = k * (1 + 0x1p-30); break;
  default: *(ga_half_t *)to = ga_float2half((float)k / 4);
  }
}

/** In any order of `count` atomic steps, the old values and the last are values 0 to `count`. */
static void check_history(const char *what, const char *values, const char *old, const char *last,
                          size_t count, size_t size) {
  for (size_t k = 0; k <= count; k++) {
    size_t found = memcmp(last, values + k * size, size) == 0;
    for (size_t i = 0; i < count; i++)
      found += memcmp(old + i * size, values + k * size, size) == 0;
    CHECK(found == 1, "%s: the value of %zu units was seen %zu times", what, k, found);
  }
}

static void check_atomics(char letter, int typecode) {
  const size_t size = gpuarray_get_elsize(typecode);
  char *values = host_memory((THREADS + 1) * size);
  for (int k = 0; k <= THREADS; k++) store_units(values + k * size, typecode, k);
  gpudata *cells = zeros(size * 2 * (BLOCKS + 1));
  gpudata *seen = zeros(size * 4 * THREADS);
  OK(GpuKernel_call(kernel_of(build_file("atomics.cl"), format("atomics_%c", letter)), 1,
                    SIZE(BLOCKS), SIZE(BLOCK), 0,
                    ARGS(buffer_of(values, (THREADS + 1) * size), cells, seen)));
  const char *last = contents(cells);
  const char *old = contents(seen);
  for (size_t swaps = 0; swaps < 2; swaps++) {
    const char *name = format("atom_%s_%c", swaps ? "xchg" : "add", letter);
    check_history(format("%sg", name), values, old + swaps * THREADS * size, last + swaps * size,
                  THREADS, size);
    for (size_t block = 0; block < BLOCKS; block++)
      check_history(format("%sl", name), values,
                    old + ((2 + swaps) * THREADS + block * BLOCK) * size,
                    last + (2 + 2 * block + swaps) * size, BLOCK, size);
  }
}

TEST(integer_atomics_return_the_old_value) {
  check_atomics('i', GA_INT);
  check_atomics('I', GA_UINT);
}

TEST(wide_integer_atomics_return_the_old_value) {
  skip_unless(GpuKernel_from_program(empty_kernel(), build_file("atomics.cl"), "atomics_l", 0) !=
                  GA_VALUE_ERROR,
              "the device lacks cl_khr_int64_base_atomics");
  check_atomics('l', GA_LONG);
  check_atomics('L', GA_ULONG);
}

TEST(float_and_half_atomics_return_the_old_value) {
  check_atomics('f', GA_FLOAT);
  check_atomics('e', GA_HALF);
}

TEST(double_atomics_return_the_old_value) {
  skip_without_doubles();
  check_atomics('d', GA_DOUBLE);
}
