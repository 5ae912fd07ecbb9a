// The kernels of views.cluda, in CUDA C++.
#include <gpuarray/view.cuh>

struct Body {
  float mass;
  int age;
};

__device__ float scaled(ga::view<const float, 2> x, float by, int i, int j) { return by * x(i, j); }

extern "C" __global__ void scale(ga::view<const float, 2> x, float by, ga::view<float, 2> out) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < out.shape(0) && j < out.shape(1)) out(i, j) = scaled(x, by, i, j);
}

__global__ void describe(ga::view<const short, 6> x, long long *facts, ga::view<short, 1> last) {
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (int axis = 0; axis < 6; ++axis) {
    facts[axis] = x.shape(axis);
    facts[6 + axis] = x.stride(axis);
  }
  last(0) = x(3, 0, 0, 0, 0, 0);
}

__global__ void weigh(ga::view<const float4, 1> points, ga::view<Body, 1> bodies) {
  const unsigned i = threadIdx.x;
  if (i < bodies.size()) bodies(i) = {points(i).w, bodies(i).age + 1};
}

__global__ void mirror(ga::view<const int, 1> x, int *out, ga::view<int, 1> total) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x(threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
  atomicAdd(&total(0), x(threadIdx.x));
}

__global__ void poke(ga::view<const int, 2> x, ga::view<int, 2> out, int how, int i, int j) {
  if (how == 0) out(i, j) = 7;
  if (how == 1) atomicAdd(&out(i, j), 7);
  if (how == 2) out(0, 0) = x(i, j) + 7;
}

__global__ void mark_last(ga::view<unsigned char, 2> a) {
  a(int(a.shape(0) - 1), int(a.shape(1) - 1)) = 7;
}
