#include "array_fixtures.h"

static void clear_array(void *a) { GpuArray_clear(a); }

GpuArray *no_array(void) { return defer(clear_array, host_memory(sizeof(GpuArray))); }

GpuArray *array_of(int typecode, unsigned int nd, const size_t *dims, const void *data) {
  GpuArray *a = no_array();
  OK(GpuArray_zeros(a, context, typecode, nd, dims, GA_C_ORDER));
  if (data) OK(GpuArray_write(a, data, element_count(a) * GpuArray_ITEMSIZE(a)));
  return a;
}

GpuArray *random_array(int typecode, unsigned int nd, const size_t *dims, uint64_t seed) {
  GpuArray *a = array_of(typecode, nd, dims, NULL);
  const size_t size = GpuArray_ITEMSIZE(a);
  // The pool rounds sizes up, which would hide an access past the end from a tool.
  gpudata_release(a->data);
  a->data = gpudata_alloc(context, element_count(a) * size, NULL, GA_BUFFER_HOST, NULL);
  char *data = host_memory(element_count(a) * size);
  for (size_t i = 0; i < element_count(a); i++) {
    const uint64_t whole = next_random(&seed) % 100;
    const float real = (float)whole;
    memcpy(data + i * size, typecode == GA_FLOAT ? (const void *)&real : &whole, size);
  }
  OK(GpuArray_write(a, data, element_count(a) * size));
  return a;
}

GpuArray *strided(const GpuArray *base, size_t offset, unsigned int nd, const size_t *dims,
                  const ssize_t *strides) {
  const size_t size = GpuArray_ITEMSIZE(base);
  ssize_t *bytes = host_memory(nd * sizeof *bytes);
  for (unsigned int d = 0; d < nd; d++) bytes[d] = strides[d] * (ssize_t)size;
  GpuArray *view = no_array();
  OK(GpuArray_fromdata(view, base->data, offset * size, base->typecode, nd, dims, bytes, 1));
  return view;
}

GpuArray *transposed(const GpuArray *a) {
  GpuArray *view = no_array();
  OK(GpuArray_transpose(view, a, NULL));
  return view;
}

size_t element_count(const GpuArray *a) {
  size_t count = 1;
  for (unsigned int d = 0; d < a->nd; d++) count *= a->dimensions[d];
  return count;
}

size_t offset_of(const GpuArray *a, size_t number) {
  size_t offset = a->offset;
  for (unsigned int d = a->nd; d-- > 0; number /= a->dimensions[d])
    offset += number % a->dimensions[d] * (size_t)a->strides[d];
  return offset;
}

void *elements(const GpuArray *a) {
  const size_t size = GpuArray_ITEMSIZE(a);
  const size_t count = element_count(a);
  const char *buffer = contents(a->data);
  char *found = host_memory(count * size);
  for (size_t i = 0; i < count; i++) memcpy(found + i * size, buffer + offset_of(a, i), size);
  return found;
}

double *numbers(const GpuArray *a) {
  const size_t size = GpuArray_ITEMSIZE(a);
  const size_t count = element_count(a);
  const char *found = elements(a);
  double *values = host_memory(count * sizeof *values);
  for (size_t i = 0; i < count; i++) {
    uint64_t whole = 0;
    float real = 0;
    memcpy(a->typecode == GA_FLOAT ? (void *)&real : &whole, found + i * size, size);
    values[i] = a->typecode == GA_FLOAT ? real : (double)whole;
  }
  return values;
}

void check_numbers(const GpuArray *a, const double *expected, const char *what) {
  const double *found = numbers(a);
  for (size_t i = 0, count = element_count(a); i < count; i++)
    CHECK(found[i] == expected[i] || (isnan(found[i]) && isnan(expected[i])),
          "%s: element %zu of %zu is %.17g, not %.17g", what, i, count, found[i], expected[i]);
}
