// Kernels whose threads part, join, exchange values and wait. Each reads `in` and writes `out`.
#define TEST_KERNEL(name) extern "C" __global__ void name(int n, const int *in, int *out)

__device__ int rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ int size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ int place() { return blockIdx.x * size() + rank(); }

__device__ int warp_sum(int v) {
  for (int distance = 16; distance > 0; distance /= 2) v += __shfl_xor_sync(~0U, v, distance);
  return v;
}

TEST_KERNEL(strides_over_grid) {
  for (int i = place(); i < n; i += gridDim.x * size()) out[i] = in[i] + in[max(i - 1, 0)] + i / 20;
}

TEST_KERNEL(leaves_loops_at_will) {
  const int i = place();
  if (i >= n) return;
  int steps = 0;
  for (int start = in[i]; start < in[i] + 3; ++start)
    for (int x = start; x != 1; ++steps) {
      if (x == 0 || x == 40) break;
      if (x > 2000) {
        out[i] = -steps;
        return;
      }
      if (x % 2 == 0) {
        x /= 2;
        continue;
      }
      x = 3 * x + 1;
    }
  out[i] = steps;
}

TEST_KERNEL(wraps_an_index) {
  const unsigned i = place();
  if (i < n) out[i] = in[(unsigned char)(i + 250)] + (int)((size_t)(i - 5) >> 32) + in[i % n];
}

TEST_KERNEL(splits_its_index) {
  const int t = threadIdx.x;
  if (place() < n) out[place()] = in[t / 16] + in[t % 48] + in[threadIdx.x >> 5] + in[t & 15];
}

TEST_KERNEL(keeps_a_local_array) {
  int counts[7] = {};
  for (int k = 0; k < 20; ++k) ++counts[in[(place() + k) % n] % 7];
  __syncthreads();
  if (place() < n) out[place()] = counts[place() % 7];
}

TEST_KERNEL(scans_in_shared_memory) {
  __shared__ int sums[1024];
  if (place() >= n) return;
  sums[rank()] = in[place()];
  for (int distance = 1; distance < size(); distance *= 2) {
    __syncthreads();
    const int before = rank() >= distance ? sums[rank() - distance] : 0;
    __syncthreads();
    sums[rank()] += before;
  }
  out[place()] = sums[rank()];
}

TEST_KERNEL(counts_at_a_barrier) {
  const int v = place() < n ? in[place()] : 0;
  const int odd = __syncthreads_count(v % 2);
  const int large = __syncthreads_count(v > 50);
  if (place() < n) out[place()] = 1000 * odd + large;
}

TEST_KERNEL(sums_with_warps) {
  __shared__ int sums[32];
  int v = warp_sum(in[place()]);
  if (rank() % 32 == 0) sums[rank() / 32] = v;
  __syncthreads();
  v = rank() < size() / 32 ? sums[rank()] : 0;
  if (rank() < 32) v = warp_sum(v);
  if (rank() == 0) out[blockIdx.x] = v;
}

TEST_KERNEL(votes_among_some_lanes) {
  if (place() >= n) return;
  const int v = in[place()];
  const unsigned odd = __ballot_sync(~0U, v % 2);
  if (v % 2) out[place()] = __shfl_sync(odd, v, __ffs(odd) - 1) + 1000 * __popc(odd);
}

TEST_KERNEL(meets_from_two_branches) {
  __shared__ int posts[1024];
  if (rank() % 2 == 0) {
    posts[rank()] = in[place()];
    __syncwarp();
    out[place()] = posts[rank() + 1];
  } else {
    posts[rank()] = -in[place()];
    __syncwarp();
    out[place()] = 2 * posts[rank() - 1];
  }
}

// As programs did before __syncwarp.
TEST_KERNEL(sums_in_lockstep) {
  __shared__ int room[1024];
  volatile int *sums = room;
  const int t = rank();
  sums[t] = in[place()];
  for (int half = size() / 2; half > 32; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half];
  }
  __syncthreads();
  if (t < 32)
    for (int half = 32; half > 0; half /= 2) sums[t] += sums[t + half];
  if (t == 0) out[blockIdx.x] = sums[0];
}

TEST_KERNEL(waits_for_the_last_warp) {
  __shared__ int posted;
  if (rank() == 0) posted = 0;
  __syncthreads();
  if (rank() == size() - 1) posted = in[0] + 1;
  __threadfence_block();
  while (posted == 0) __threadfence_block();
  out[rank()] = posted;
}

TEST_KERNEL(reads_what_leavers_wrote) {
  __shared__ int posts[1024];
  for (int round = 0; round < n; ++round) {
    if (rank() == round) {
      posts[round] = in[round];
      return;
    }
    __syncthreads();
    out[rank()] += posts[round];
  }
}

TEST_KERNEL(counts_with_atomics) {
  extern __shared__ int bins[];
  if (rank() < 8) bins[rank()] = 0;
  __syncthreads();
  if (place() < n) atomicAdd(&bins[in[place()] % 8], 1);
  if (place() < n) atomicAdd(&out[8], in[place()]);
  if (place() < n) atomicMax(&out[9], in[place()]);
  __syncthreads();
  if (rank() < 8) atomicAdd(&out[rank()], bins[rank()]);
}

TEST_KERNEL(takes_a_lock) {
  while (atomicCAS(&out[1], 0, 1) != 0) {
  }
  *(volatile int *)out += in[place()];
  __threadfence();
  atomicExch(&out[1], 0);
}

TEST_KERNEL(waits_for_all_blocks) {
  if (rank() == 0) {
    atomicAdd(&out[gridDim.x], in[blockIdx.x]);
    __threadfence();
    atomicAdd(&out[gridDim.x + 1], 1);
    while (*(volatile int *)&out[gridDim.x + 1] != gridDim.x) {
    }
  }
  __syncthreads();
  if (rank() == 1) out[blockIdx.x] = *(volatile int *)&out[gridDim.x];
}

__device__ int sum_below(int *sums, int half) {
  __syncthreads();
  if (half == 0) return sums[0];
  if (rank() < half) sums[rank()] += sums[rank() + half];
  return sum_below(sums, half / 2) + 1;
}

TEST_KERNEL(recurses_with_barriers) {
  __shared__ int sums[1024];
  sums[rank()] = in[place()];
  out[blockIdx.x] = sum_below(sums, size() / 2);
}

// What C++ leaves open, and a GPU does not.
TEST_KERNEL(goes_past_the_edges) {
  const int i = place();
  if (i >= n) return;
  out[i] = (int)((in[i] - 50) * 1e8f);
  out[n + i] = 1U << in[i];
  out[2 * n + i] = (i - 500) / (in[i] - 50);
}

struct Span {
  int first, steps[3];
};

extern "C" __global__ void changes_its_argument(Span span, int *out) {
  span.first += threadIdx.x;
  span.steps[threadIdx.x % 3] = 0;
  __syncthreads();
  out[threadIdx.x] = span.first + span.steps[0] + span.steps[1] + span.steps[2];
}

// The thread that would have the first of a vector's lanes has no aligned address.
TEST_KERNEL(reads_vectors_in_some_threads) {
  __shared__ alignas(16) int room[260];
  room[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if ((threadIdx.x + n) % 4 == 0) {
    const int4 v = *(const int4 *)&room[threadIdx.x + n];
    out[threadIdx.x] = v.x + v.w;
  }
}

TEST_KERNEL(moves_three_bytes) {
  int v = n << 24;
  memcpy(&v, (const char *)in + in[place()], 3);
  __syncthreads();
  out[place()] = v;
}

TEST_KERNEL(picks_among_shared_arrays) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  int *rows[] = {fixed, dynamic, dynamic + 64};
  for (int row = 0; row < n; ++row) rows[row][rank()] = in[64 * row + rank()];
  __syncthreads();
  out[rank()] = rows[rank() % n][63 - rank()];
}

TEST_KERNEL(works_alone) {
  float *values = (float *)out;
  for (int i = 0; i < n; ++i) values[i] = logf(in[i] + 1) + powf(in[i], 0.25F);
}

TEST_KERNEL(meets_after_different_rounds) {
  __shared__ int posts[64];
  int left = in[rank()] % 5, sum = 0;
  for (int met = 0;;) {
    if (left-- > 0) continue;
    posts[rank()] = sum + rank();
    __syncthreads();
    sum = posts[63 - rank()];
    __syncthreads();
    if (++met == n) break;
    left = (rank() + met) % 3;
  }
  out[rank()] = sum;
}

TEST_KERNEL(shuffles_after_different_rounds) {
  int left = in[rank()] % 5, sum = rank();
  for (int met = 0;;) {
    if (left-- > 0) continue;
    sum += __shfl_xor_sync(~0U, sum, 1 << met);
    if (++met == n) break;
    left = (rank() + met) % 3;
  }
  out[rank()] = sum;
}

// Lanes that sit out the first rounds must not run ahead.
TEST_KERNEL(spreads_in_lockstep) {
  __shared__ int room[32];
  volatile int *values = room;
  values[rank()] = in[rank()];
  for (int half = n; half > 0; half /= 2)
    if (rank() % (2 * half) == half) values[rank()] += values[rank() - half];
  out[rank()] = values[rank()];
}

TEST_KERNEL(shares_a_semaphore) {
  __syncthreads();
  while (atomicAdd(&out[1], 1) >= n) atomicSub(&out[1], 1);
  atomicAdd(out, in[place()]);
  atomicSub(&out[1], 1);
}

TEST_KERNEL(takes_a_lock_bit) {
  __syncthreads();
  for (int expected = 0;;) {
    const int seen = atomicCAS(&out[1], expected, expected | 1);
    if (seen == expected && seen % 2 == 0) break;
    expected = seen;
  }
  atomicAdd(out, in[place()]);
  atomicAnd(&out[1], ~1);
}

TEST_KERNEL(waits_as_a_block) {
  __shared__ int arrived;
  if (rank() == 0) atomicAdd(&out[gridDim.x], 1);
  do {
    __syncthreads();
    if (rank() == 0) arrived = *(volatile int *)&out[gridDim.x];
    __syncthreads();
  } while (arrived != gridDim.x);
  out[blockIdx.x] = arrived;
}

// No barrier keeps a warp from writing what another has yet to read, and a GPU needs none.
TEST_KERNEL(reuses_what_it_has_just_read) {
  __shared__ int sums[32];
  int v = in[rank()];
#pragma unroll
  for (int round = 0; round < 2; ++round) {
    v = warp_sum(v);
    if (rank() % 32 == 0) sums[rank() / 32] = v;
    __syncthreads();
    v = warp_sum(rank() % 32 < size() / 32 ? sums[rank() % 32] : 0) % n + rank();
  }
  __syncthreads();
  if (rank() == 0) sums[0] = v;
  __syncthreads();
  const int first = sums[0];
  v = warp_sum(warp_sum(v) % n);
  if (rank() % 32 == 0) sums[rank() / 32] = v;
  __syncthreads();
  out[rank()] = first + sums[1];
}

TEST_KERNEL(shuffles_in_two_conditions) {
  if (rank() % 2 == 0) out[rank()] = __shfl_xor_sync(~0U, in[rank()], 1);
  atomicAdd(&out[n], 1);
  if (rank() % 2 != 0) out[rank()] = -__shfl_xor_sync(~0U, in[rank()], 1);
}

TEST_KERNEL(converts_what_is_no_number) {
  const float single = __int_as_float(0x7fc00000 + in[0]);
  out[0] = (int)single;
  out[1] = (int)__longlong_as_double(0x7ff8000000000000 + in[0]);
  out[2] = (long long)single >> 32;
  out[3] = (unsigned long long)single >> 32;
  out[4] = (unsigned)__longlong_as_double(0x7ff8000000000000 + in[0]);
}

TEST_KERNEL(converts_constants_past_the_edges) {
  const float endless = INFINITY;
  out[rank()] = min((int)endless, in[rank()]) + (unsigned)-endless;
}

TEST_KERNEL(lets_warps_take_turns) {
  __shared__ volatile int turn, sum;
  if (rank() == 0) turn = size() / 32 - 1, sum = 0;
  __syncthreads();
  while (turn != rank() / 32) {
  }
  out[rank()] = sum;
  __syncwarp();
  if (rank() % 32 != 0) return;
  sum += in[rank()];
  __threadfence_block();
  turn = rank() / 32 - 1;
}

TEST_KERNEL(votes_in_a_partial_last_round) {
  for (int i = place(); i < n; i += gridDim.x * size())
    out[i] = __popc(__ballot_sync(~0U, in[i] % 2));
}

TEST_KERNEL(shuffles_in_halves_of_a_warp) {
  const int half = rank() / 16 % 2;
  for (int round = 0; round < n; ++round)
    if (round % 2 == half) out[rank()] += __shfl_xor_sync(0xffffU << 16 * half, in[rank()], 1);
}
