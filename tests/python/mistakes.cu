// Each kernel has one mistake, on the line whose comment is a part of the report. It runs in 4
// blocks of 256 threads, with 128 bytes of dynamic shared memory. n is 1000, the length of the
// three arrays, and at[i] is i + 1.
#define KERNEL(name) extern "C" __global__ void name(float *out, const float *in, int *at, int n)
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

// clang-format off
KERNEL(one_past_the_end) {
  if (I <= n)
    out[I] = 1; // wrote element 1000 of `out`, which has 1000, in thread (232, 0, 0) of block (3, 0, 0)
}

KERNEL(no_test_of_the_index) {
  out[I] = 1; // of `out`, which has 1000,
}

KERNEL(left_neighbour) {
  if (I >= n) return;
  float left = in[I - 1]; // read element -1 of `in`, which has 1000, in thread (0, 0, 0) of block (0, 0, 0)
  out[I] = left + in[I];
}

KERNEL(right_neighbour) {
  if (I >= n) return;
  float own = in[I];
  float right = in[I + 1]; // read element 1000 of `in`, which has 1000, in thread (231, 0, 0)
  out[I] = own + right;
}

KERNEL(reversed) {
  if (I < n)
    out[n - I] = in[I]; // wrote element 1000 of `out`, which has 1000, in thread (0, 0, 0)
}

KERNEL(rows_for_columns) {
  const int row = I / 10, column = I % 10;
  if (I < n)
    out[row * 100 + column] = 1; // of `out`, which has 1000,
}

KERNEL(grid_stride_loop) {
  for (int i = threadIdx.x; i <= n && blockIdx.x == 0; i += blockDim.x)
    out[i] = 2; // wrote element 1000 of `out`
}

KERNEL(unrolled_sum) {
  if (I != 0) return;
  float sum = 0;
  for (int i = 0; i < n + 4; i++)
    sum += in[i]; // read element 1000 of `in`
  *out = sum;
}

KERNEL(gather) {
  if (I >= n) return;
  const int from = at[I];
  out[I] = in[from]; // read element 1000 of `in`
}

KERNEL(scatter) {
  if (I >= n) return;
  const int to = at[I];
  out[to] = 1; // wrote element 1000 of `out`
}

KERNEL(histogram) {
  if (I >= n) return;
  const int bin = at[I];
  atomicAdd(&out[bin], 1.0f); // atomically changed element 1000 of `out`
}

KERNEL(compare_and_swap) {
  if (I == 5)
    atomicCAS(at + n, 0, 1); // atomically changed element 1000 of `at`
}

KERNEL(wide_tail) {
  if (I <= n / 4)
    ((float4 *)out)[I] = make_float4(1, 2, 3, 4); // 1000
}

KERNEL(misaligned) {
  if (I == 0)
    *(long long *)(out + n / 1000) = n; // wrote 8 bytes at byte 4 of `out`, an address that is no multiple of 8,
}

KERNEL(bytes_for_elements) {
  if (I == 0)
    out[n / 2 * sizeof(float)] = 1; // wrote element 2000 of `out`
}

KERNEL(wider_type) {
  if (I <= n / 2)
    ((double *)out)[I] = 1; // wrote elements 1000 to 1001 of `out`
}

KERNEL(unsigned_wraps) {
  if (I < n)
    out[blockIdx.x * blockDim.x + threadIdx.x - 1] = 1; // wrote element 4294967295 of `out`
}

KERNEL(swapped_pointers) {
  if (I != 0) return;
  int *from = (int *)out, *to = at;
#pragma unroll 1
  for (int step = 0; step <= n / 200; step++) {
    to[step * 200] = step; // wrote element 1000 of `out`
    int *other = from;
    from = to, to = other;
  }
}

KERNEL(chosen_pointer) {
  const float *from = I % 2 ? out : in;
  if (I <= n)
    at[I % n] = from[I]; // read element 1000 of `in`
}

KERNEL(walks_off) {
  if (I != 0) return;
  int *next = at;
  while (*next != 0) next++; // read element 1000 of `at`
  *out = next - at;
}

__device__ float sample(const float *values, int i) {
  return values[i]; // read element 1000 of `in`
}
KERNEL(in_a_function) {
  if (I < n) out[I] = sample(in, I + 1);
}

struct Point {
  float x, y, z;
};
KERNEL(last_struct) {
  if (I <= n / 3)
    ((Point *)out)[I].y = 1; // wrote element 1000 of `out`
}

KERNEL(shared_too_small) {
  __shared__ float tile[255];
  tile[threadIdx.x] = 1; // wrote element 255 of `tile`, which has 255, in thread (255, 0, 0)
  __syncthreads();
  if (I < n) out[I] = tile[I % 255];
}

KERNEL(shared_into_its_neighbour) {
  __shared__ float first[256], second[256];
  first[threadIdx.x] = second[threadIdx.x] = I;
  __syncthreads();
  float next = first[threadIdx.x + 1]; // read element 256 of `first`, which has 256,
  if (I < n) out[I] = next + second[255 - threadIdx.x];
}

KERNEL(shared_tree) {
  __shared__ float sums[256];
  sums[threadIdx.x] = 1;
  for (int half = blockDim.x; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      sums[threadIdx.x] += sums[threadIdx.x + half]; // of `sums`, which has 256,
  }
  if (I == 0) *out = sums[0];
}

KERNEL(shared_counters) {
  __shared__ int counts[16];
  if (threadIdx.x < 16) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[threadIdx.x % 17], 1); // atomically changed element 16 of `counts`
  __syncthreads();
  if (I < 16) at[I] = counts[I];
}

KERNEL(dynamic_shared_too_small) {
  extern __shared__ float scratch[];
  if (threadIdx.x <= 32)
    scratch[threadIdx.x] = 1; // wrote element 32 of the dynamic shared memory, which has 32,
  __syncthreads();
  if (I < 32) out[I] = scratch[31 - I];
}

__device__ float table[16];
KERNEL(device_variable) {
  if (I <= 16)
    table[I] = 1; // wrote element 16 of `table`, which has 16,
}

__constant__ float taps[3] = {1, 2, 1};
KERNEL(constant_variable) {
  if (I <= 3)
    out[I] = taps[I]; // read element 3 of `taps`, which has 3,
}

KERNEL(assertion) {
  if (I >= n) return;
  assert(at[I] > 0);
  assert(at[I] < n); // failed the assertion `at[I] < n` in thread (231, 0, 0) of block (3, 0, 0)
  out[I] = 1;
}
// clang-format on
