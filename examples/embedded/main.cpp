#include "kernels.h"

#include <gpuarray/gpuarray.hpp>

#include <iostream>

int main() try {
  const int n = 1000;
  const ga::Context context;
  const ga::Kernel squares(ga::Program(context, kernels), "squares");
  ga::Buffer<int> out(context, n);
  squares(ga::over(n), n, out);

  int i = 0;
  int right = 0;
  for (const int result : out.read()) {
    right += result == i * i;
    ++i;
  }
  std::cout << right << " of " << n << " results are right\n";
  return right == n ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
