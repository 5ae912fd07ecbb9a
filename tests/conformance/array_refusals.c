/** @file Calls on arrays that could only give a wrong number. */
#include "array_fixtures.h"

TEST(take_checks_its_indices_though_the_rows_are_empty) {
  GpuArray *source = array_of(GA_FLOAT, SHAPE(3, 0), NULL);
  GpuArray *result = array_of(GA_FLOAT, SHAPE(2, 0), NULL);
  OK(GpuArray_take1(result, source, array_of(GA_LONG, SHAPE(2), (int64_t[]){2, -3}), 1));
  FAILS(GpuArray_take1(result, source, array_of(GA_LONG, SHAPE(2), (int64_t[]){1, 3}), 1),
        GA_VALUE_ERROR, "out of bounds", "3");
}

TEST(extremum_needs_an_output_that_keeps_the_order) {
  const int pairs[][2] = {{GA_INT, GA_BYTE}, {GA_INT, GA_ULONG},  {GA_UINT, GA_INT},
                          {GA_INT, GA_BOOL}, {GA_FLOAT, GA_LONG}, {GA_CFLOAT, GA_FLOAT}};
  for (size_t i = 0; i < COUNT(pairs); i++)
    for (int op = GA_REDUCE_MAX; op <= GA_REDUCE_MIN; op++)
      FAILS(GpuArray_reduce_axes(array_of(pairs[i][1], SHAPE(1), NULL),
                                 array_of(pairs[i][0], SHAPE(3), NULL), op, 1, AXES(0)),
            GA_VALUE_ERROR, "may not fit");
}
