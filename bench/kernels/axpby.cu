// Plain CUDA C++, so that every peer compiles the same text.
extern "C" __global__ void axpby(unsigned int n, float a, const float *x, float b, float *y) {
  unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + b * y[i];
}
