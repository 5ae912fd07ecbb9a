// Kernels that share memory without sharing an argument, for NVRTC and for nvcc.
__device__ unsigned shared_word;
__device__ unsigned *target;
__constant__ unsigned factor = 3;

__device__ unsigned &counter() {
  static unsigned count;
  return count;
}

// Zero, after a while. No compiler can tell, so what depends on it comes after the loop.
__device__ unsigned dawdle(unsigned rounds) {
  unsigned noise = 1;
  for (unsigned round = 0; round < rounds; round++) {
    noise ^= noise << 13;
    noise ^= noise >> 17;
    noise ^= noise << 5;
  }
  return noise == 0;
}

__global__ void set_variable(unsigned rounds, unsigned value) {
  shared_word = value + dawdle(rounds);
}
__global__ void get_variable(unsigned rounds, unsigned *out) {
  *out = (&shared_word)[dawdle(rounds)];
}

__global__ void set_static(unsigned rounds, unsigned value) { counter() = value + dawdle(rounds); }
__global__ void get_static(unsigned rounds, unsigned *out) { *out = (&counter())[dawdle(rounds)]; }

__global__ void aim(unsigned *word) { target = word; }
__global__ void add_at_target(unsigned rounds) { target[dawdle(rounds)] += 7; }
__global__ void add_by_pointers(unsigned rounds, unsigned *const *table) {
  table[0][dawdle(rounds)] += 7;
}

__global__ void scale(unsigned rounds, unsigned *out) { out[dawdle(rounds)] *= factor; }
