// What OpenCL C has no word for. test_translation.py knows each kernel's answer.
#include <cuda_fp16.h>

__global__ void scale(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i];
}

// Every name here is one of OpenCL's.
__global__ void dot(const int *global, int *kernel, int local, int M_PI_F) {
  int half = global[0], constant = half + local, uint4 = constant * M_PI_F, min = ::min(uint4, 90);
  kernel[0] = min + constant + half + uint4;
}

__global__ void edges(const float *x, const int *counts, long long *out) {
  int t = threadIdx.x;
  out += 7 * t;
  out[0] = (int)x[t];
  out[1] = (unsigned)x[t];
  out[2] = (long long)x[t];
  out[3] = min((int)INFINITY, counts[t]);
  out[4] = 0x80000001u << counts[t];
  out[5] = 0x80000001u >> counts[t];
  out[6] = -0x70000000 >> counts[t];
}

__global__ void rounding(const float *x, float *out) {
  out[0] = x[0] * x[0] - x[1];
  out[1] = __fadd_rn(__fmul_rn(x[0], x[0]), -x[1]);
  out[2] = fminf(x[2], x[0]);
  out[3] = fmaxf(x[0], x[2]);
  out[4] = x[0] / x[3];
  out[5] = sqrtf(x[3]);
  out[6] = __half2float(__float2half(x[0]));
}

__global__ void puns(int *words, float *reals, int *out) {
  extern __shared__ int as_ints[];
  extern __shared__ float as_floats[];
  *words = 1;
  *reals = 2;
  out[0] = *words;
  as_ints[out[2]] = 1;
  as_floats[out[3]] = 2;
  out[1] = as_ints[out[2]];
}

__global__ void alignments(int *out) {
  __shared__ char flag;
  __shared__ float row[5], tile[4][4];
  extern __shared__ float rest[];
  float own[7];
  flag = row[*out] = tile[0][*out] = rest[*out] = own[*out] = 0;
  const volatile size_t places[] = {(size_t)row, (size_t)tile, (size_t)rest, (size_t)own};
  if (threadIdx.x == 0) out[1] = (places[0] | places[1] | places[2] | places[3]) % 16 + flag;
}

__global__ void after_loop(const float2 *pairs, float *out) {
  float first, second;
  do {
    first = pairs->x;
    second = pairs++->y;
  } while (first < 5);
  out[0] = first;
  out[1] = second;
}

__global__ void any_memory(float *data, float3 *out) {
  __shared__ float row[4];
  const int t = threadIdx.x;
  float own[4] = {200, 201, 202, 203};
  row[t] = 100 + t;
  __syncthreads();
  float *ways[] = {data, row, own, nullptr}, *way = ways[t], *maybe = t == 1 ? row : nullptr;
  out[t] = {-1, -1, float((way == data) + 2 * !!maybe + 4 * (way == own) + 8 * !way)};
  if (!way) return;
  out[t].x = way[t];
  way[t] = t < 2 ? 2 : 3;
  if (t < 2) atomicAdd(way + t, 0.5f);
  out[t].y = t == 0 ? data[0] : t == 1 ? maybe[1] : own[t];
}

struct Link {
  Link *next;
  int value;
};
__global__ void chains(int *sums) {
  __shared__ Link links[64];
  const int t = threadIdx.x;
  links[t] = {t % 8 ? links + t - 1 : nullptr, t};
  __syncthreads();
  Link own{links + t, 100};
  for (Link *link = &own; link; link = link->next) sums[t] += link->value;
}

struct Padded {
  char tag;
  double weight;
  short ids[3];
  bool flag;
};
__global__ void by_value(Padded p, float3 v, bool negate, int4 q, const float3 *rows, double *out) {
  p.ids[p.tag] += 10;
  double sum = p.weight + p.ids[1] + p.flag + v.z + q.w + rows[1].x;
  *out = negate ? -sum : sum;
}

__global__ void swapping(int *data, int rounds) {
  __shared__ int first[8], second[8];
  int *both[2] = {first, second}, t = threadIdx.x;
  first[t] = data[t];
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    both[1 - round % 2][t] = both[round % 2][(t + 1) % 8] + 1;
  }
  data[t] = *(int *)(((size_t)both[rounds % 2] + 4 * t) & ~(size_t)3);
}

__constant__ float taps[3] = {1, 2, 3};
__device__ int calls;
__global__ void with_variables(float *out) {
  extern __shared__ float row[];
  static const short table[] = {10, 20, 30};
  row[threadIdx.x] = taps[threadIdx.x] + table[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[2 - threadIdx.x];
  atomicAdd(&calls, 1);
}

__global__ void adding(float *reals, double *doubles, unsigned long long *longs) {
  __shared__ float own;
  own = 0;
  __syncthreads();
  atomicAdd(&own, 0.5f);
  atomicAdd(doubles, 0.25);
  atomicMax(longs, (unsigned long long)threadIdx.x << 58);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(reals, own);
}

__global__ void after_return(int n, int *data) {
  __shared__ int row[64];
  int i = blockIdx.x * 64 + threadIdx.x, last = min(n - blockIdx.x * 64, 64u) - 1;
  if (i >= n) return;
  for (int round = 0; round < 3; ++round) {
    row[threadIdx.x] = data[i];
    __syncthreads();
    data[i] = row[last - threadIdx.x] + __syncthreads_count(i % 2);
  }
}

__global__ void either_sum(int n, int *data) {
  __shared__ int row[64];
  const int t = threadIdx.x, first = blockIdx.x * 64;
  row[t] = data[first + t];
  __syncthreads();
  if (blockIdx.x == 0) {
    for (int i = 2; i <= 64; i *= 2) {
      if ((t + 1) % i == 0) row[t] += row[t - i / 2];
      __syncthreads();
    }
    if (t == 63) data[first] = row[t];
  } else {
    for (int i = 2; i <= n; i *= 2) {
      if ((t + 1) % i == 0 && t < n) row[t] += row[t - i / 2];
      __syncthreads();
    }
    if (t == n - 1) data[first] = row[t];
  }
}

__global__ void two_ways_in(int *data) {
  int v = threadIdx.x, left = data[v];
  if (v % 2) goto inside;
  do {
    v = 3 * v + 1;
  inside:
    v += 10;
  } while (--left);
  data[threadIdx.x] = v;
}

__device__ int warp_sum(int v) {
  for (int step = 16; step > 0; step /= 2) v += __shfl_xor_sync(~0u, v, step);
  return v;
}
__device__ int rank() { return threadIdx.x + blockDim.x * threadIdx.y; }

__global__ void every_warp(int *data) {
  data[rank()] = warp_sum(data[rank()]) + __popc(__ballot_sync(~0u, rank() < 40));
}

__global__ void from_leader(int *count, int *data) {
  int first, more[2];
  if (threadIdx.x == 0) first = atomicAdd(count, 1);
  if (threadIdx.x == 1)
    for (int &one : more) one = atomicAdd(count + 1, 10);
  data[threadIdx.x] = __shfl_sync(~0u, first, 0);
#pragma unroll
  for (int one : more) data[threadIdx.x] += __shfl_sync(~0u, one, 1);
}

__global__ void first_warp(int *data) {
  int v = data[rank()];
  if (rank() < 32) v = warp_sum(v);
  data[rank()] = v;
}

__global__ void parting(int *data) {
  __shared__ int row[96];
  const int t = threadIdx.x, warp = t / 32;
  int v = data[t];
  if (t >= 106) return;
  if (warp == 3) {
    data[t] = __ballot_sync(~0u, t % 2);
    return;
  }
  if (t % 2)
    for (int round = 0; round < warp; ++round) v = __shfl_sync(0xaaaaaaaa, v, t + 2);
  if (t % 32 < 8)
    row[t] = 100 * __shfl_sync(~0u, v, 5);
  else
    row[t] = __shfl_sync(~0u, v, 5) * 100;
  row[t] += warp_sum(v);
  __syncthreads();
  data[t] = row[95 - t];
}

__global__ void active(int *data) {
  if (threadIdx.x < 3) data[threadIdx.x] = __activemask();
}

__global__ void in_step(int *data) {
  __shared__ volatile int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32)
    for (int step = 32; step > 0; step /= 2) row[threadIdx.x] += row[threadIdx.x + step];
  if (threadIdx.x == 0) data[0] = row[0];
}

__global__ void shift_in_step(int *data) {
  __shared__ volatile int row[32];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x > 0) row[threadIdx.x] = row[threadIdx.x - 1];
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x];
}

__global__ void volatile_with_barriers(int *data) {
  __shared__ volatile int row[128];
  int at = threadIdx.x;
  row[at] = 0;
  at += 64;
  row[at] = data[threadIdx.x];
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) row[at] = row[at] + row[at + step];
    __syncthreads();
  }
  data[threadIdx.x] = row[at];
}

__global__ void timed(long long *cycles) {
  const long long start = clock64();
  while (clock64() - start < 1000) continue;
  *cycles = clock64() - start;
}

template <class T, int times>
__global__ void repeat(T *data) {
  for (int i = 0; i < times; ++i) *data += *data;
}
