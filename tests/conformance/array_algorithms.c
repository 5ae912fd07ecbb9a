/** @file Sorting, indexing and random numbers. Python's tests compare many more with NumPy. */
#include "array_fixtures.h"

#define INTS(...) array_of(GA_INT, SHAPE(COUNT(((int[]){__VA_ARGS__}))), (int[]){__VA_ARGS__})
#define INDEX(array) 0, 1, ((const GpuArray *[]){array})

static void check_sort(size_t length) {
  const GpuArray *a = random_array(GA_FLOAT, SHAPE(length), length);
  const double *given = numbers(a);
  double *values = host_memory(length * sizeof *values);
  double *positions = host_memory(length * sizeof *positions);
  size_t place = 0;
  for (int value = 0; value < 100; value++) {
    for (size_t k = 0; k < length; k++) {
      if (given[k] != value) continue;
      values[place] = value;
      positions[place++] = (double)k;
    }
  }
  GpuArray *sorted = no_array();
  GpuArray *order = no_array();
  OK(GpuArray_sort(sorted, order, a, 0, 0));
  check_numbers(sorted, values, "the values");
  check_numbers(order, positions, "the positions");
}

TEST(a_short_sort_is_stable) { check_sort(100); }

TEST(a_long_sort_is_stable) { check_sort(4200); }

TEST(distinct_values_are_found_counted_and_searched_for) {
  const GpuArray *a = INTS(5, 2, 5, 0, 2, 5);
  GpuArray *values = no_array();
  GpuArray *counts = no_array();
  GpuArray *places = no_array();
  GpuArray *bins = no_array();
  OK(GpuArray_unique(values, NULL, NULL, counts, a, 1));
  HOLDS(values, 0, 2, 5);
  HOLDS(counts, 1, 2, 3);
  OK(GpuArray_searchsorted(places, values, a, 0));
  HOLDS(places, 2, 1, 2, 0, 1, 2);
  OK(GpuArray_bincount(bins, a, NULL, 7));
  HOLDS(bins, 1, 0, 2, 0, 0, 3, 0);
}

TEST(an_index_reads_stores_and_adds_unless_it_is_out_of_range) {
  GpuArray *a = INTS(10, 20, 30);
  const GpuArray *indices = INTS(-1, 0, 2);
  GpuArray *picked = no_array();
  OK(GpuArray_gather(picked, a, INDEX(indices), 0));
  HOLDS(picked, 30, 10, 30);
  OK(GpuArray_scatter_add(a, INTS(1, 2, 3), INDEX(indices), 0));
  HOLDS(a, 12, 20, 34);
  OK(GpuArray_scatter(a, INTS(1, 2, 3), INDEX(indices), 0));
  HOLDS(a, 2, 20, 3);
  FAILS(GpuArray_scatter(a, INTS(7), INDEX(INTS(0, 3)), 0), GA_INDEX_ERROR, "index 3", "size 3");
  HOLDS(a, 2, 20, 3);
}

TEST(a_generator_starts_with_philoxs_published_block) {
  const uint32_t published[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  double expected[4];
  for (int k = 0; k < 4; k++) expected[k] = (published[k] >> 8) / 16777216.0;
  GpuArray *state = array_of(GA_ULONG, SHAPE(2), NULL);
  GpuArray *out = array_of(GA_FLOAT, SHAPE(4), NULL);
  OK(GpuArray_random(out, state, GA_RANDOM_UNIFORM, 0, 1));
  check_numbers(out, expected, "the numbers");
  HOLDS(state, 0, 1);
}
