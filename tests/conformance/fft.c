/** @file Fourier transforms, beside the sums that define them. */
#include "array_fixtures.h"

#include <complex.h>

enum { ROWS = 3, LENGTH = 6, HALF = LENGTH / 2 + 1 };

static GpuArray *transform(const GpuArray *a, int flags) {
  GpuArray *result = no_array();
  const int code = GpuArray_fft(result, a, 1, AXES(1), NULL, flags, GA_FFT_NORM_BACKWARD);
  skip_unless(code != GA_DEVSUP_ERROR || !strstr(gpucontext_error(context, code), "has no Fourier"),
              "the device has no Fourier transforms");
  OK(code);
  return result;
}

TEST(a_transform_gives_the_sums_of_its_definition) {
  const GpuArray *signal = transposed(random_array(GA_FLOAT, SHAPE(LENGTH, ROWS), 1));
  const double *given = numbers(signal);
  for (int real = 0; real < 2; real++) {
    const GpuArray *spectrum = transform(signal, real ? GA_FFT_REAL : 0);
    const size_t length = real ? HALF : LENGTH;
    assert_true(spectrum->typecode == GA_CFLOAT && spectrum->dimensions[1] == length);
    const float complex *found = elements(spectrum);
    for (size_t at = 0; at < ROWS * length; at++) {
      double complex sum = 0;
      for (size_t k = 0; k < LENGTH; k++)
        sum += given[at / length * LENGTH + k] * cexp(-2 * M_PI * I * (at % length * k) / LENGTH);
      CHECK(cabs(found[at] - sum) < 1e-3, "element %zu is off by %g", at, cabs(found[at] - sum));
    }
  }
}

TEST(the_inverse_of_a_real_transform_gives_the_signal_back) {
  const GpuArray *signal = random_array(GA_FLOAT, SHAPE(ROWS, LENGTH), 2);
  const GpuArray *back = transform(transform(signal, GA_FFT_REAL), GA_FFT_REAL | GA_FFT_INVERSE);
  assert_true(back->typecode == GA_FLOAT && back->dimensions[1] == LENGTH);
  const double *given = numbers(signal);
  const double *found = numbers(back);
  for (size_t at = 0; at < (size_t)ROWS * LENGTH; at++)
    CHECK(fabs(found[at] - given[at]) < 1e-3, "element %zu is %g, not %g", at, found[at],
          given[at]);
}

TEST(a_refused_transform_names_its_cause) {
  const GpuArray *a = array_of(GA_CFLOAT, SHAPE(2, 4), NULL);
  FAILS(GpuArray_fft(no_array(), a, 1, AXES(2), NULL, 0, 0), GA_VALUE_ERROR, "axis 2");
  FAILS(GpuArray_fft(no_array(), a, 1, AXES(1), SIZES(0), 0, 0), GA_VALUE_ERROR, "at least one");
  FAILS(GpuArray_fft(no_array(), a, 1, AXES(1), NULL, GA_FFT_REAL, 0), GA_TYPE_ERROR, "complex64");
}
