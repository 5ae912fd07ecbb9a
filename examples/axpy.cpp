// c++ -std=c++17 axpy.cpp $(pkg-config --cflags --libs gpuarray) -o axpy
#include <gpuarray/gpuarray.hpp>

#include <iostream>
#include <numeric>

constexpr const char *source = R"(
#include "cluda.h"
KERNEL void axpy(ga_size n, float a, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  ga_size i = ga_global_id(0);
  if (i < n) y[i] += a * x[i];
})";

int main() try {
  const size_t n = 1000000;
  std::vector<float> values(n);
  std::iota(values.begin(), values.end(), 0.0F);

  const ga::Context context;
  const ga::Kernel axpy(context, source, "axpy");
  const ga::Buffer<float> x(context, values);
  ga::Buffer<float> y(context, n);
  axpy(ga::over(n), n, 2.0F, x, y);

  const std::vector<float> results = y.read();
  size_t right = 0;
  for (size_t i = 0; i < n; ++i) right += results[i] == 2 * values[i];
  std::cout << right << " of " << n << " results are right\n";
  return right == n ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
