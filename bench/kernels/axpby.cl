// Plain OpenCL C, so that every peer compiles the same text.
__kernel void axpby(unsigned int n, float a, __global const float *x, float b, __global float *y) {
  unsigned int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + b * y[i];
}
