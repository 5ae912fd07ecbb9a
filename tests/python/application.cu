// A program as nvcc takes it, for test_whole_files.py.
#include <cuda_runtime.h>
#include <stdio.h>
#include <sys/time.h>

#include <iostream>
#include <vector>

#define WIDTH 8
#define CHECK(call)                                                                                \
  if (cudaError_t status = call) std::cerr << cudaGetErrorString(status) << '\n'

typedef float real;
const int block = 32;
int count = 0;
std::vector<real> data;

struct Factor {
  real value;
  Factor(real given) : value(given) { std::cout << "made\n"; }
  __host__ __device__ real times(real x) const { return value * x; }
  void print(std::ostream &out) const { out << value; }
};

namespace grid {
template <class T, int first>
__global__ void fill(T *out) {
  if (threadIdx.x < block) out[threadIdx.x] = first + threadIdx.x;
}
} // namespace grid

static __global__ void scale(int count, Factor factor, real *data) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] = factor.times(data[i]);
}

template <class T>
void fill_from_five(T *out) {
  grid::fill<T, 5><<<1, WIDTH>>>(out);
}

int main() {
  real *values;
  CHECK(cudaMalloc(&values, WIDTH * sizeof(double)));
  fill_from_five((double *)values);
  grid::fill<int, 3><<<1, WIDTH>>>((int *)values);
  grid::fill<real, WIDTH><<<1, WIDTH>>>(values);
  scale<<<1, block>>>(WIDTH, Factor(3), values);
  CHECK(cudaDeviceSynchronize());
}
